/** Throws unless the query's `id` column is exactly the chain's message ids. */
export async function expectIds(db, sql, ids) {
  const stored = (await db.query(sql)).map(({ id }) => id);
  if (stored.sort().join() !== ids.toSorted().join()) {
    throw new Error(`Its ${stored.length} rows are not the chain's ${ids.length} messages: ${sql}`);
  }
}

export async function expectCount(db, table, expected) {
  const [{ count }] = await db.query(`SELECT count(*)::integer FROM ${table}`);
  if (count !== expected) throw new Error(`${table} has ${count} rows, and should have ${expected}`);
}
