import { expect, test } from 'vitest';
import { transferReports } from '../../src/application/cctp/save-changes.js';
import { SearchSettlements } from '../../src/application/cctp/search-settlements.js';
import { SubmitTransfers } from '../../src/application/cctp/submit-transfers.js';
import { Unavailable } from '../../src/application/errors.js';
import { SILENT_LOG } from '../../src/application/runtime.js';
import { classifyRevert } from '../../src/domain/cctp/reverts.js';
import { viewOf } from '../../src/domain/cctp/transfer.js';
import { pgCctpStores } from '../../src/infrastructure/postgres/cctp/pg-cctp-stores.js';
import { NO_SUBSCRIBERS } from '../../src/infrastructure/postgres/cctp/pg-event-store.js';
import { pgTransferQueue } from '../../src/infrastructure/postgres/cctp/pg-transfer-store.js';
import { aTransfer, DEPLOYMENT, ROUTE, SERVING, T0, word } from '../domain/cctp/builders.js';
import { openDatabase } from '../support/database.js';

const CALL = { to: DEPLOYMENT.contract, data: '0x01', accessList: [] };
const HELD = { waitingFor: { code: 'retry', detail: null, since: T0 } };
const reverts = (reason) => async () => ({ ok: false, reason });

/** Stores one transfer in PostgreSQL, and gives the lane's use cases a receiver that answers as `answers` says. */
async function laneWith(row, answers = {}) {
  const database = await openDatabase();
  const wakeups = { wake: () => undefined };
  const stores = pgCctpStores(database, wakeups, NO_SUBSCRIBERS, SERVING);
  await stores.jobs.create({ sourceDomain: 6, txHash: word(1) }, DEPLOYMENT, T0);
  const [job] = await stores.jobs.withHash(word(1));
  const transfer = aTransfer(row);
  await stores.transfers.add([{ jobId: job.id, transfer }]);
  const receiver = {
    prepare: async () => ({ call: CALL, relayFee: 0n, remoteDomain: 10001 }),
    simulate: async () => ({ ok: true, gas: 1n }),
    explain: async (reason) => classifyRevert(reason),
    askTransmitter: async () => null,
    foresight: () => ({ outcomeOf: async () => ({ fallback: answers.fallback ?? null }) }),
    isRehearsed: true,
    isSettled: async () => false,

    ...answers,
  };
  const ports = {
    ...stores,
    ...{ receiver, wakeups, relaying: ROUTE.policy, clock: { now: () => T0 }, log: SILENT_LOG },
    ...{ serving: SERVING, routes: [ROUTE], wallets: [], queue: pgTransferQueue(database.manager, DEPLOYMENT) },
    mayHaveOldSender: async () => false,
    tracer: { span: (_name, _options, work) => work() },
    metrics: { stage: () => undefined, ended: () => undefined, booked: () => undefined },
  };
  const stored = async () => (await stores.transfers.lock([transfer.id]))[0];
  const intents = () => database.manager.query('SELECT subject_kind, subject_id, key FROM sender_intent');
  return { ports, transfer, stored, intents };
}

test('hands a new transfer to the sender once, under its subject', async () => {
  const { ports, transfer, stored, intents } = await laneWith({});
  const submitter = new SubmitTransfers(ports);
  for (const useCase of [submitter, transferReports(ports), submitter]) await useCase.run();
  expect((await stored()).state.kind).toBe('sending');
  expect(await intents()).toEqual([{ subject_kind: 'cctp', subject_id: transfer.id, key: `cctp:${transfer.id}:1` }]);
});

test.for([
  ['a foreseen fallback', { fallback: 'paused' }, 'held', 'xreserve_paused'],
  ['a paused transmitter', { simulate: reverts('Pausable: paused') }, 'held', 'transmitter_paused'],
  ['an outage', { simulate: () => Promise.reject(new Unavailable('down')) }, 'held', 'node_unavailable'],
  ['too much gas', { simulate: async () => ({ ok: true, gas: 10n ** 7n }) }, 'held', 'gas_limit'],
  ['a stale attestation', { simulate: reverts('Invalid signature: not attester') }, 'reattesting', 'reattestation'],
  ['a final revert', { simulate: reverts('zero fallback') }, 'failed', undefined],
  [
    'a revert after the money arrived',
    { simulate: reverts('zero fallback'), isSettled: async () => true },
    'searching',
    'settlement',
  ],
])('sends nothing on %s', async ([, answers, kind, code]) => {
  const { ports, stored, intents } = await laneWith(HELD, answers);
  await new SubmitTransfers(ports).run();
  const after = await stored();
  expect([after.state.kind, viewOf(after).waitingFor?.code, await intents()]).toEqual([kind, code, []]);
});

test('confirms a failed transfer when someone else settles it', async () => {
  const settlement = {
    txHash: word(9),
    blockNumber: 5,
    final: true,
    outcome: 'forwarded',
    recovered: false,
    received: null,
  };
  const findSettlement = async () => ({ settlement, headNumber: 5, search: 'made' });
  const { ports, stored } = await laneWith(
    { status: 'failed', error: 'boom' },
    { isSettled: async () => true, findSettlement },
  );
  await new SubmitTransfers(ports).run();
  await new SearchSettlements(ports).run();
  expect(viewOf(await stored())).toMatchObject({
    status: 'confirmed',
    error: null,
    ethTxHash: word(9),
    finalized: true,
  });
});
