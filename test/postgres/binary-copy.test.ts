import fc from 'fast-check';
import { expect, test } from 'vitest';
import { copyAll } from '../../src/infrastructure/postgres/binary-copy.js';
import { insertAll } from '../../src/infrastructure/postgres/bulk-statements.js';
import { openDatabase } from '../support/database.js';

const row = fc.record({
  bytes: fc.option(
    fc.uint8Array({ maxLength: 3000, size: 'max' }).map((bytes) => `0x${Buffer.from(bytes).toString('hex')}`),
  ),
  small: fc.integer(),
  large: fc.option(fc.oneof(fc.maxSafeInteger(), fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }))),
  amount: fc.option(
    fc.oneof(fc.bigInt({ min: 0n, max: 2n ** 256n - 1n }), fc.constantFrom(0n, 9999n, 10n ** 20n, 2n ** 256n - 1n)),
  ),
  time: fc.nat(2 ** 33),
});
const TYPES = { bytes: 'bytea', small: 'integer', large: 'bigint', amount: 'numeric', time: 'timestamp' };

test('binary COPY stores what an INSERT of the same rows does', async () => {
  const database = await openDatabase();
  const rows = fc.sample(row, { seed: 1, numRuns: 500 }).map((fields, id) => ({ ...fields, id }));
  const types = Object.entries({ id: 'integer', ...TYPES });
  const columns = Object.fromEntries(types.map(([name, type]) => [name, [type, (item) => item[name]]]));
  const constants = { chain: 2 ** 40, name: 'é'.repeat(100) };
  const [copied, inserted] = await database.transaction(async (db) => {
    for (const table of ['copied', 'inserted'])
      await db.query(
        `CREATE TABLE ${table} (${types.map((pair) => pair.join(' ')).join()}, chain bigint, name text, UNIQUE (id))`,
      );
    await copyAll(db, 'copied', rows, columns, constants);
    await insertAll(db, 'inserted', rows, columns, { constants, unique: 'id' });
    return [
      await db.query('SELECT t::text FROM copied t ORDER BY id'),
      await db.query('SELECT t::text FROM inserted t ORDER BY id'),
    ];
  });
  expect(copied).toHaveLength(rows.length);
  expect(copied).toEqual(inserted);
});
