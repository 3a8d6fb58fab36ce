import { expect, test } from 'vitest';
import { PgIndexReader } from '../../src/infrastructure/postgres/hyperlane/pg-index-reader.js';

test('four reads run and 200 wait, and the next is refused without waiting', async () => {
  let [started, finish] = [0, null];
  const finished = new Promise((resolve) => (finish = resolve));
  const reader = new PgIndexReader({ transaction: () => (started++, finished) });
  const accepted = Array.from({ length: 204 }, () => reader.message('0x01'));

  await expect(reader.message('0x01')).rejects.toThrow('Too many queries are waiting');
  expect(started).toBe(4);
  finish([]);
  await Promise.all(accepted);
  expect(started).toBe(204);
});
