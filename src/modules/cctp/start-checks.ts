import { setTimeout as sleep } from 'node:timers/promises';
import { diagnoseFees } from '../../application/cctp/health.js';
import type { CctpContext, CctpSettings } from '../../application/cctp/ports.js';
import { logProblems } from '../../application/diagnosis.js';
import { Misconfigured, Unavailable } from '../../application/errors.js';
import { allEnded } from '../../application/runtime.js';
import { DEFAULT_ROUTE } from '../../domain/cctp/transfer.js';
import { checksummed } from '../../domain/hex.js';
import type { CctpConfig } from '../../infrastructure/config/cctp-config.js';
import { diagnoseRoute } from '../../infrastructure/evm/cctp/diagnose-route.js';
import { diagnoseSettings } from '../../infrastructure/evm/cctp/diagnose-router.js';
import { codeAt } from '../../infrastructure/evm/contracts.js';
import { isFirstReleaseAtWork } from '../../infrastructure/postgres/pg-leases.js';
import type { Platform } from '../platform.js';
import type { ChainSender } from '../sending/chain-sender.js';
import type { Senders } from '../sending/sending.module.js';

/** The start waits only this long for the checks on chain, since a node that hangs must not hold it up. */
const START_CHECK_MS = 3000;

/** A wrong chain or contract stops the start. A node that is down does not: work waits for it. */
export async function checkDestinations(context: CctpContext, config: CctpConfig, senders: Senders): Promise<void> {
  const faults = new Set<string>();
  let hasStarted = false;
  const checks = config.destinations.map(async (destination) => {
    const { chainId, access } = destination;
    try {
      await checkDestination(context, senders.on(access));
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      const node = access === config.ethereum ? 'an Ethereum node' : `a node of ${destination.name}`;
      if (!(error instanceof Misconfigured))
        context.log.warn({ chainId, err: error }, `Starting without ${node}: ${error.message}`);
      else if (hasStarted) context.log.error({ chainId, err: error }, error.message);
      else faults.add(error.message);
    }
  });
  await Promise.race([Promise.all(checks), sleep(START_CHECK_MS, undefined, { ref: false })]);
  hasStarted = true;
  if (faults.size > 0) throw new Misconfigured([...faults].join('; '));
}

async function checkDestination({ served, wallets, log }: CctpContext, sender: ChainSender): Promise<void> {
  await sender.verify();
  const checks = served
    .filter(({ routes }) => routes[0].chainId === sender.chainId)
    .map(async (adapters) => {
      const [route] = adapters.routes;
      await adapters.receiver.verify();
      const feed = route.policy.fee.priceFeed;
      if (feed && (await codeAt(sender.rpc, feed)) === '0x') {
        throw new Misconfigured(`${route.origin}: the price feed ${checksummed(feed)} has no code on ${route.chain}`);
      }
      logProblems(log, await diagnoseFees(adapters));
      if (route.name !== DEFAULT_ROUTE) return diagnoseRoute(sender.rpc, route, adapters, wallets);
      return diagnoseSettings(sender.rpc, await adapters.forQuotes.variant(), { ...route, ...route.policy });
    });
  logProblems(log, [...(await allEnded(checks)).flat(), ...(await sender.diagnose())]);
}

/** Version 0.1.0 reads the sender's reports of every transfer as if it went through its router, and would misreport them. */
export async function refuseRoutesBesideFirstRelease({ database, config }: Platform, { polling }: CctpSettings) {
  // A private PostgreSQL has only one user at a time.
  if (config.database.url === undefined) return;
  if (await isFirstReleaseAtWork(database, Math.max(config.database.leaseTtlMs, 3 * polling.intervalMs))) {
    throw new Misconfigured(
      'A replica of version 0.1.0 is at work on this database, and it would misreport the transfers of routes and clients. ' +
        'Upgrade every replica first, and then add cctp.routes or clients',
    );
  }
}
