/**
 * Makes the open connections of a private cluster read-only, while new ones can write. A reload reaches the open
 * sessions, and the database's own setting, which outranks it, is read only at login. It works once on a cluster.
 */
export async function failOver(query) {
  await query('ALTER DATABASE postgres SET default_transaction_read_only = off');
  await query('ALTER SYSTEM SET default_transaction_read_only = on');
  await query('SELECT pg_reload_conf()');
}
