import { beforeEach, describe, expect, it } from 'vitest';
import { aJob, aTransfer, DEPLOYMENT, OTHER_CHAIN, OTHER_ROUTER, T0, word } from '../../domain/cctp/builders.js';

/** `open()` gives `{ jobs, transfers, queue, cooldown, unitOfWork }` on empty storage. */
export function cctpStoresContract(open) {
  let jobs, transfers, queue, cooldown, unitOfWork;
  beforeEach(async () => void ({ jobs, transfers, queue, cooldown, unitOfWork } = await open()));

  const burn = (hash, sourceDomain = 6) => ({ sourceDomain, txHash: word(hash) });
  const ids = (items) => items.map(({ id }) => id);

  async function storeJob(hash, changes = {}) {
    await jobs.create(burn(hash), DEPLOYMENT, T0);
    const job = { ...(await jobs.withHash(word(hash)))[0], ...changes };
    await jobs.save([job]);
    return job;
  }

  async function storeTransfers(...changes) {
    const { id: jobId } = await storeJob(1);
    const stored = changes.map((fields, nonce) => aTransfer(fields, nonce));
    await transfers.add(stored.map((transfer) => ({ jobId, transfer })));
    return stored;
  }

  describe('JobStore', () => {
    it('creates one job for a domain and hash, however many ask at once', async () => {
      const created = await Promise.all(Array.from({ length: 10 }, () => jobs.create(burn(1), DEPLOYMENT, T0)));
      expect(created.filter(Boolean)).toHaveLength(1);
      expect(await jobs.withHash(word(1))).toMatchObject([aJob({ id: expect.any(String), txHash: word(1) })]);

      expect(await jobs.create(burn(1, 3), DEPLOYMENT, T0)).toBe(true);
      expect(await jobs.withHash(word(1))).toHaveLength(2);
      expect(await jobs.withHash(word(2))).toEqual([]);
    });

    it('gives back every field as saved, and counts by status', async () => {
      const untouched = [await storeJob(1), await storeJob(2)];
      const job = await storeJob(3, {
        ...{ chainId: Number.MAX_SAFE_INTEGER, incomplete: false, pollingSince: T0 + 1, polls: 9, nextPollAt: null },
        ...{ seenAt: T0 + 2, pollError: 'a', pollWait: { code: 'attestation', detail: `'"\\ →`, since: T0 + 3 } },
        ...{ status: 'confirmed', outcome: 'fallback', error: 'b', ethTxHash: word(9) },
        ...{ attestedAt: T0 + 4, submittedAt: T0 + 5, confirmedAt: T0 + 6 },
      });
      expect(await jobs.lock(ids([...untouched, job]))).toEqual([...untouched, job]);
      expect(await jobs.countByStatus()).toEqual({ pending: 2, confirmed: 1 });
    });

    it('sorts our due jobs into the queues that share the rate', async () => {
      const stored = [];
      for (const changes of [
        { seenAt: T0, polls: 1, nextPollAt: T0 + 2 },
        { seenAt: T0, polls: 1, nextPollAt: T0 + 1 },
        { pollingSince: T0 + 1, nextPollAt: T0 + 3 },
        { pollingSince: T0 + 2, nextPollAt: T0 + 9 },
        { polls: 1, pollingSince: T0 + 1, nextPollAt: T0 + 1 },
        { polls: 1, pollingSince: T0 + 2, nextPollAt: T0 + 4 },
        { nextPollAt: null, pollError: 'displaced', recheckAt: T0 + 9 },
        { nextPollAt: null, pollError: 'displaced', recheckAt: T0 + 10 },
        ...[{ nextPollAt: T0 + 10 }, { nextPollAt: null }, OTHER_ROUTER, OTHER_CHAIN],
      ]) {
        stored.push(await storeJob(stored.length, changes));
      }
      const [a, b, c, d, e, f, g] = ids(stored);
      const due = (limit, except) => jobs.due([DEPLOYMENT], T0 + 9, limit, except);
      expect(await due(10, [])).toEqual({
        seen: [b, a],
        fresh: [d, c],
        recent: [f, e],
        overdue: [e, c, f, d],
        displaced: [g],
        newOfClients: [],
        overdueOfClients: [],
      });
      expect(await due(1, [b, e])).toMatchObject({ seen: [a], fresh: [d], recent: [f], overdue: [c], displaced: [g] });
    });
  });

  describe('TransferStore', () => {
    const waitingFor = { code: 'retry', detail: null, since: T0 };
    const reattestation = { reason: 'b', since: T0, askedAt: null, refused: true };
    it.each([
      { waitingFor, error: 'a', revert: { reason: null, txHash: word(8) }, pausedSince: 0 },
      { waitingFor, reattestation, searching: true },
      { status: 'submitted', intentKey: 'key', dueAt: null, wasted: { count: 1, retryAt: T0 } },
      { status: 'failed', error: 'a' },
      {
        status: 'confirmed',
        outcome: 'forwarded',
        recovered: true,
        finalized: true,
        ethBlockNumber: 2 ** 40,
        confirmedAt: T0 + 3,
      },
    ])('gives back every field as saved, with a higher version: %j', async (state) => {
      const [transfer] = await storeTransfers({});
      expect(await transfers.lock([transfer.id])).toEqual([transfer]);
      const changed = aTransfer(
        {
          ...{ amount: 2n ** 256n - 1n, sourceDomain: 2 ** 32 - 1, remoteDomain: 2 ** 32 - 1, ethTxHash: word(9) },
          ...{ tries: 2, retries: 1, message: '0x01', attestation: '0x02', pausedSince: T0 + 1, submittedAt: T0 + 2 },
          ...state,
        },
        0,
      );
      await transfers.save([changed]);
      expect(await transfers.lock([transfer.id])).toEqual([{ ...changed, version: 1 }]);
    });

    it('stores a transfer once, and ties it to every job that finds it', async () => {
      const [first, second, idle] = ids([await storeJob(1), await storeJob(2), await storeJob(3)]);
      const transfer = aTransfer();
      const entry = { jobId: first, transfer };
      expect(await transfers.add([entry, entry])).toEqual([transfer.id]);
      expect(await transfers.add([{ jobId: second, transfer: aTransfer({ status: 'failed' }) }])).toEqual([]);

      const found = Object.fromEntries(await transfers.ofJobs([first, second, idle]));
      expect(found).toEqual({ [first]: [transfer], [second]: [transfer], [idle]: [] });
      expect((await transfers.jobIdsOf([transfer.id])).sort()).toEqual([first, second].sort());
    });

    it('lists our due transfers, largest first, and wakes only those that are held', async () => {
      const [small, large] = await storeTransfers(
        ...[{ amount: 9n }, { amount: 10n }, { dueAt: T0 + 50 }],
        ...[{ dueAt: null }, OTHER_ROUTER, OTHER_CHAIN],
      );
      expect(await queue.due(T0, 10)).toEqual([large, small]);
      expect(await queue.due(T0, 1)).toEqual([large]);
      await queue.wakeHeld(T0 + 1);
      expect(await queue.due(T0 + 1, 10)).toEqual([aTransfer({ dueAt: T0 + 1 }, 2), large, small]);
    });

    it('lists the unmined tries that a pause would turn into fallbacks, unless their hold is over', async () => {
      const live = { intentKey: 'key', remoteDomain: 10001 };
      const [queued, sent] = await storeTransfers(
        live,
        { ...live, status: 'submitted', pausedSince: T0 + 1 },
        { ...live, remoteDomain: 10002 },
        { ...live, remoteDomain: null },
        { ...live, pausedSince: T0 },
        { ...live, status: 'confirmed' },
        { ...live, ...OTHER_ROUTER },
        { remoteDomain: 10003 },
      );
      expect((await queue.domainsInFlight(T0)).sort()).toEqual([10001, 10002]);
      expect(ids(await queue.inFlightTo(10001, T0)).sort()).toEqual(ids([queued, sent]).sort());
    });
  });

  describe('CooldownStore', () => {
    it('remembers a block until it ends, and never shortens it', async () => {
      expect(await cooldown.current(T0)).toBeNull();
      await cooldown.extend({ since: T0, until: T0 + 100 });
      await cooldown.extend({ since: T0 + 1, until: T0 + 200 });
      await cooldown.extend({ since: T0 + 2, until: T0 + 50 });
      expect(await cooldown.current(T0 + 199)).toEqual({ since: T0, until: T0 + 200 });
      expect(await cooldown.current(T0 + 200)).toBeNull();

      await cooldown.extend({ since: T0 + 300, until: T0 + 400 });
      expect(await cooldown.current(T0 + 300)).toEqual({ since: T0 + 300, until: T0 + 400 });
    });
  });

  describe('UnitOfWork', () => {
    const transfer = aTransfer();
    const call = { to: DEPLOYMENT.contract, data: '0x', accessList: [] };
    const intent = {
      ...call,
      key: 'key',
      chainId: 1,
      pool: 'cctp',
      priority: 1n,
      notAfter: null,
      maxGas: null,
      unbudgeted: false,
    };

    async function write(tx) {
      await tx.jobs.create(burn(1), DEPLOYMENT, T0);
      const [job] = await tx.jobs.withHash(word(1));
      await tx.transfers.add([{ jobId: job.id, transfer }]);
      await tx.intents.submit([intent], T0);
      return { job, seenOutside: await jobs.withHash(word(1)) };
    }

    it('shows its writes to others only when it ends', async () => {
      const { job, seenOutside } = await unitOfWork.run(write);
      expect(seenOutside).toEqual([]);
      expect(await transfers.ofJobs([job.id])).toEqual(new Map([[job.id, [transfer]]]));
    });

    it('keeps nothing of work that throws', async () => {
      const work = (tx) => write(tx).then(() => Promise.reject(new Error('midway')));
      await expect(unitOfWork.run(work)).rejects.toThrow('midway');
      expect(await jobs.countByStatus()).toEqual({});
      expect(await transfers.lock([transfer.id])).toEqual([]);
      expect(await unitOfWork.run((tx) => tx.intents.read('cctp', 10))).toEqual([]);
    });

    it.each([
      ['jobs', 'polls', () => Promise.all([storeJob(1), storeJob(2)])],
      ['transfers', 'searches', () => storeTransfers({}, {})],
    ])('loses no update of %s that are locked at once, in any order', async (store, counter, create) => {
      const both = ids(await create());
      const count = (order) =>
        unitOfWork.run(async (tx) => {
          const locked = await tx[store].lock(order);
          await tx[store].save(locked.map((item) => ({ ...item, [counter]: item[counter] + 1 })));
        });
      await Promise.all(Array.from({ length: 8 }, (_, at) => count(at % 2 ? both : both.toReversed())));
      expect(await unitOfWork.run((tx) => tx[store].lock(both))).toMatchObject(Array(2).fill({ [counter]: 8 }));
    });
  });
}
