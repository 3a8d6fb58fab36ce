import { newSlot } from '../../src/domain/sending/slot.js';
import { anAttempt, anIntent, aRequest, aTry } from '../domain/sending/builders.js';
import { dataFor, EXPECTATION, NATURES } from './chain/contract.js';
import { checkReport } from './invariants.js';
import { modelSigner } from './model-signer.js';
import { CHAIN_ID, STORM_MS, WILD_COUNT } from './settings.js';

class Rollback extends Error {}

/** Submits, withdraws and reads, as a lane does. `jobs` holds what it knows of each intent, by key. */
export function startLane(world) {
  const { faults, random, scheduler, settings, store, note } = world;
  const pools = Object.keys(settings.pools);
  const jobs = new Map();
  const transact = (work) => store.lane(work).catch((error) => error instanceof Rollback || world.fail(error));

  function plan(key, nature, changes) {
    const expectation = ['hungry', 'souring'].includes(nature) ? { ...EXPECTATION, group: key } : null;
    const named = { ...aTry(key), number: 1 + (jobs.size % 3) };
    const request = aRequest(key, { ...named, chainId: CHAIN_ID, data: dataFor(key, nature), expectation, ...changes });
    jobs.set(key, { named, nature, notAfter: request.notAfter, withdrawnAt: null, report: null });
    return request;
  }
  const submit = (request) => transact((intents) => intents.submit([request], scheduler.now));

  /** Leaves the rows of a sender that once believed a wild count. */
  async function plantWildSlot() {
    const request = plan('planted', 'sound');
    const [address] = settings.wallets;
    const attempt = anAttempt({ gasLimit: 120_000n, signedAt: 0, signedAtBlock: 0 });
    const signed = await modelSigner(world, address).sign({ ...request, ...attempt, nonce: WILD_COUNT });
    await submit(request);
    const slot = newSlot({ chainId: CHAIN_ID, address }, WILD_COUNT, 'relay', anIntent('planted'), {
      ...attempt,
      ...signed,
    });
    await store.onChain(CHAIN_ID).slots.claim([slot], []);
    note('wild slot');
  }
  if (settings.startsWithWildSlot) scheduler.at(0, () => plantWildSlot().catch(world.fail));

  let at = 0;
  for (let index = 0; index < settings.intents; index++) {
    // Often in bursts, so that several are in flight together.
    if (random.chance(0.5)) at = random.between(0, STORM_MS - 5000);
    const key = `intent-${index}`;
    const nature = random.pick(NATURES);
    const pool = random.pick(pools);
    const request = plan(key, nature, {
      pool,
      from: index % 5 === 4 ? settings.pools[pool].at(-1) : null,
      priority: BigInt(random.between(0, 2)),
      notAfter: random.chance(0.15) ? at + random.between(0, 12_000) : null,
      maxGas: random.pick([null, 500_000n]),
    });
    const withdrawnAt = random.chance(0.15) ? at + random.between(1, 8000) : null;
    jobs.get(key).withdrawnAt = withdrawnAt;
    scheduler.at(at, () => submit(request));
    scheduler.at(at + random.between(1, 6000), () => world.chain.turned.add(key));
    if (withdrawnAt) scheduler.at(withdrawnAt, () => transact((intents) => intents.withdraw([key])));
  }

  async function read(intents) {
    const reports = await intents.read(random.pick(pools), 5);
    if (reports.length > 0 && faults.strikes('lane rollback')) throw new Rollback();
    for (const report of reports) {
      world.trace?.('lane reads', report);
      checkReport(world, report);
      jobs.get(report.key).report = report;
      note(`report ${report.cause ?? report.waitingFor?.code ?? report.state}`);
    }
  }
  scheduler.every(
    () => random.between(200, 2000),
    () => transact(read),
  );
  return {
    jobs,
    /** Gives each pool one more sound call. */
    submitMore() {
      const requests = pools.map((pool) => plan(`later-${jobs.size}`, 'sound', { pool }));
      void transact((intents) => intents.submit(requests, scheduler.now));
    },
  };
}
