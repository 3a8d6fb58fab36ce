import { STORED_COLUMNS } from '../../src/infrastructure/postgres/hyperlane/depth-sql.js';
import { RELATIONS } from '../../src/application/hyperlane/index-reader.js';
import { createDatabase, sql } from './database.js';

const definitions = (relation, columns) => columns.map((column) => `${column} ${RELATIONS[relation][column]}`).join();

/** Makes a database with the two relations of Hyperlane's scraper. Its defaults are awkward, and it takes no writes. */
export async function createScraperDatabase() {
  const url = await createDatabase();
  const name = new URL(url).pathname.slice(1);
  await sql(
    url,
    `CREATE TABLE message_view (${definitions('message_view', STORED_COLUMNS)});
     CREATE TABLE domain (${definitions('domain', Object.keys(RELATIONS.domain))});
     ALTER DATABASE ${name} SET datestyle = 'SQL, DMY'; ALTER DATABASE ${name} SET intervalstyle = 'iso_8601';
     ALTER DATABASE ${name} SET timezone = 'Asia/Tokyo'; ALTER DATABASE ${name} SET default_transaction_read_only = on`,
  );
  const write = (text, values = []) => sql(`${url}?options=-c%20default_transaction_read_only%3Doff`, text, values);
  const replace = (relation, rows) =>
    write(
      `WITH old AS (DELETE FROM ${relation}) INSERT INTO ${relation} SELECT * FROM jsonb_populate_recordset(NULL::${relation}, $1)`,
      [JSON.stringify(rows)],
    );
  return { url, write, replace };
}
