import { expect, test } from 'vitest';
import { burnMessage } from '../../sandbox/messages.js';
import { PgJobIndex } from '../../src/infrastructure/postgres/cctp/pg-job-index.js';
import { PgJobStore } from '../../src/infrastructure/postgres/cctp/pg-job-store.js';
import { PgTransferStore } from '../../src/infrastructure/postgres/cctp/pg-transfer-store.js';
import { jobParties } from '../../src/infrastructure/postgres/migrations/10-job-parties.js';
import { aTransfer, DEPLOYMENT, SERVING, T0, word } from '../domain/cctp/builders.js';
import { openDatabase } from '../support/database.js';

const [ALICE, BOB] = ['0x' + 'a'.repeat(40), '0x' + 'b'.repeat(40)];

/** Job n holds the nth list of burns. Even jobs have failed. */
async function store(...jobs) {
  const { manager } = await openDatabase();
  let nonce = 0;
  for (const [at, burns] of jobs.entries()) {
    await new PgJobStore(manager).create({ sourceDomain: 6, txHash: word(at + 1) }, DEPLOYMENT, T0);
    const transfers = burns.map((burn) => aTransfer({ message: burnMessage(burn) }, ++nonce));
    await new PgTransferStore(manager).add(transfers.map((transfer) => ({ jobId: String(at + 1), transfer })));
  }
  await manager.query(`UPDATE cctp_job SET status = 'failed' WHERE id % 2 = 0`);

  async function pages(address, filter = {}) {
    const clues = { burnTxHashes: [], word: word(address), transferIds: [] };
    const { items, nextCursor } = await new PgJobIndex(manager, SERVING).search({ clues, limit: 2, ...filter }, T0);
    const rest = nextCursor ? await pages(address, { ...filter, cursor: nextCursor }) : [];
    return [items.map(({ id }) => Number(id)), ...rest];
  }
  return { manager, pages };
}

const from = (messageSender, forward = {}) => ({ messageSender, forward });
const JOBS = [
  [from(ALICE)],
  [from(BOB, { fallbackRecipient: ALICE })],
  [from(BOB)],
  [from(BOB, { remoteRecipient: word(ALICE) })],
  [from(ALICE, { fallbackRecipient: ALICE }), from(ALICE)],
  [{ messageSender: ALICE, hookData: '0x' }],
];

test("an address's jobs come newest first and once each, whatever its part in them", async () => {
  const { pages } = await store(...JOBS);
  expect(await pages(ALICE)).toEqual([[6, 5], [4, 2], [1]]);
  expect(await pages(ALICE, { status: 'failed' })).toEqual([[6, 4], [2]]);
  expect(await pages(BOB, { status: 'pending' })).toEqual([[3]]);
});

test('the migration finds the parties of jobs that were there before it', async () => {
  const { manager, pages } = await store(...JOBS);
  await manager.query(`DROP TABLE cctp_job_party; DROP FUNCTION cctp_add_parties CASCADE;
    ${['sender', 'fallback', 'recipient'].map((by) => `CREATE INDEX cctp_transfer_by_${by} ON cctp_transfer (id)`).join(';')}`);
  await new jobParties().up(manager);
  expect(await pages(ALICE)).toEqual([[6, 5], [4, 2], [1]]);
});
