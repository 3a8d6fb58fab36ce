import { dataFor, NATURES } from './chain/contract.js';
import { checkReport } from './invariants.js';
import { CHAIN_ID, STORM_MS } from './settings.js';

class Rollback extends Error {}

/** Submits, withdraws and reads, as a lane does. Returns what it knows of each intent, by key. */
export function startLane(world) {
  const { faults, random, scheduler, settings, store, note } = world;
  const pools = Object.keys(settings.pools);
  const jobs = new Map();
  const transact = (work) => store.lane(work).catch((error) => error instanceof Rollback || world.fail(error));

  let at = 0;
  for (let index = 0; index < settings.intents; index++) {
    // Often in bursts, so that several are in flight together.
    if (random.chance(0.5)) at = random.between(0, STORM_MS - 5000);
    const key = `intent-${index}`;
    const nature = random.pick(NATURES);
    const request = {
      key,
      chainId: CHAIN_ID,
      pool: random.pick(pools),
      to: '0xc0',
      data: dataFor(key, nature),
      accessList: [],
      priority: BigInt(random.between(0, 2)),
      notAfter: random.chance(0.15) ? at + random.between(0, 12_000) : null,
      unbudgeted: false,
      basis: null,
      maxGas: random.pick([null, 500_000n]),
    };
    const withdrawnAt = random.chance(0.15) ? at + random.between(1, 8000) : null;
    jobs.set(key, { nature, notAfter: request.notAfter, withdrawnAt, report: null });
    scheduler.at(at, () => transact((intents) => intents.submit([request], scheduler.now)));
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
  return jobs;
}
