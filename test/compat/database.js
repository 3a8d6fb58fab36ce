import pg from 'pg';

/** One connection for each call, as a dump leaves its session with no search path. */
export async function query(url, text) {
  const client = new pg.Client({ connectionString: url, options: '-c timezone=UTC' });
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

const RELATIONS = `
  SELECT format('%I.%I', nspname, relname) AS name, relkind IN ('r', 'p') AS "isTable",
    json_object_agg(attname, format_type(atttypid, atttypmod) ORDER BY attnum) AS columns
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid
  WHERE relkind IN ('r', 'p', 'v', 'm') AND nspname !~ '^(pg_|information_schema)' AND attnum > 0 AND NOT attisdropped
  GROUP BY 1, 2 ORDER BY 1`;

export const tablesIn = async (url) => (await query(url, RELATIONS)).filter(({ isTable }) => isTable);

/** Every view, and the tables of the Hyperlane schemas. */
export const publicRelationsIn = async (url) =>
  (await query(url, RELATIONS)).filter(({ name, isTable }) => !isTable || name.startsWith('hyperlane'));

/** Each relation's rows, with only the columns named. Values are text, which keeps every digit. */
export async function rowsOf(url, relations) {
  const selects = relations.map(({ name, columns }) => {
    const values = Object.keys(columns).map((column) => `"${column}"::text`);
    return `ARRAY(SELECT to_json(r) FROM (SELECT ${values} FROM ${name}) r ORDER BY r::text COLLATE "C") AS "${name}"`;
  });
  return (await query(url, `SELECT ${selects}`))[0];
}

export const emptyIn = (rows) => Object.keys(rows).filter((name) => rows[name].length === 0);
