import type { LogFilter } from '../chain/blocks.js';
import { type Address, addressToWord, bytesAt, eventTopic, type Hex, wordAt } from '../hex.js';
import { type Speed, speedAt } from './domains.js';
import { canRestart, type Job, restarted, routedAnew, type Serving } from './job.js';
import { partiesOf } from './parties.js';
import { routeBurn, type RouteRule } from './route.js';
import { DEFAULT_ROUTE, type Transfer } from './transfer.js';

const DEPOSIT_FOR_BURN = eventTopic(
  'DepositForBurn(address,uint256,address,bytes32,uint32,bytes32,bytes32,uint256,uint32,bytes)',
);

export interface BurnSource {
  domain: number;
  tokenMessenger: Address;
}

/** Selects the logs of the burns that one route admits. Few of their terms are topics, so each log is decoded. */
export function burnsFor(name: string, routes: RouteRule[], wallets: Address[], source: BurnSource): LogFilter {
  // Other contracts' routes take part, because a burn that is theirs must not be taken for a plain mint.
  const rivals = routes.filter((route) => route.name === name || route.kind !== 'mint');
  return {
    address: source.tokenMessenger,
    topics: [DEPOSIT_FOR_BURN],
    accepts({ topics, data }) {
      const [messageSender, hookData] = [topics[2], bytesAt(data, 6)];
      if (!messageSender || !hookData) return false;
      const destination = { destinationDomain: Number(wordAt(data, 2)), destinationCaller: wordAt(data, 4) };
      const burn = {
        ...destination,
        sourceDomain: source.domain,
        amount: BigInt(wordAt(data, 0)),
        mintRecipient: wordAt(data, 1),
        messageSender,
        hookData,
      };
      const placed = routeBurn(burn, rivals, wallets);
      if (placed.valid) return placed.admitted && placed.route.name === name;
      // The default route also takes a burn that names the wrong caller, so that its job says why it is stuck.
      const isTo = ({ domain, contract }: RouteRule) =>
        domain === burn.destinationDomain && addressToWord(contract) === burn.mintRecipient;
      return name === DEFAULT_ROUTE && routes.some((route) => route.name === name && isTo(route));
    },
  };
}

/** A burn's log names its parties long before Iris does. */
export function partiesInLog({ topics, data }: { topics: Hex[]; data: Hex }): Hex[] {
  const [messageSender, hookData] = [topics[2], bytesAt(data, 6)];
  return messageSender && hookData ? partiesOf({ messageSender, mintRecipient: wordAt(data, 1), hookData }) : [];
}

export const speedOfBurn = ({ topics: [, , , threshold] }: { topics: Hex[] }): Speed | null =>
  threshold ? speedAt(Number(threshold)) : null;

/** A burn seen on its chain is real, so its job is polled for the longer timeout, even if it had timed out before. */
export function seenOnChain(job: Job, transfers: Transfer[], serving: Serving, now: number): Job {
  const isNewRoute = (job.routedUnder ?? '') !== serving.routesVersion;
  if (job.seenAt !== null && !isNewRoute) return job;
  const polled = canRestart(job, serving) ? restarted(job, serving, now) : routedAnew(job, transfers, serving, now);
  return { ...polled, seenAt: job.seenAt ?? now };
}
