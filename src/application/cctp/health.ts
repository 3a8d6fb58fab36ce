import { decimal } from '../../domain/bigint.js';
import { JOB_STATUSES } from '../../domain/cctp/job.js';
import { NEXT_STEPS } from '../../domain/cctp/next-steps.js';
import { WAIT_CODES, type WaitCode } from '../../domain/cctp/wait-codes.js';
import { type Address, checksummed } from '../../domain/hex.js';
import { type Diagnosis, fail, ok, warn } from '../diagnosis.js';
import { Misconfigured } from '../errors.js';
import { iso } from '../listing.js';
import type { Meter } from '../telemetry.js';
import { TtlCache } from '../ttl-cache.js';
import type { CctpContext, Cooldown, Iris, JobIndex, RouteWaitGroup, ServedContract, WaitGroup } from './ports.js';
import type { CircleState } from './receiver.js';

const BASE_DOMAIN = 6;
const ROUTINE_WAITS: WaitCode[] = [
  'attestation',
  'burn_not_found',
  'queue',
  'mining',
  'retry',
  'settlement',
  'forwarding',
];
const WEBHOOK_PATIENCE_MS = 300_000;

/** Checks that Iris answers. While Iris blocks us it is not asked, as any request may lengthen the block. */
export async function diagnoseIris(iris: Iris, cooldown: Cooldown | null): Promise<Diagnosis> {
  const shareNothing = 'Work resumes by itself. If it recurs, lower IRIS_RATE_LIMIT_PER_SECOND or use another address.';
  if (cooldown) return warn('Iris', `it has rate-limited us until ${iso(cooldown.until)}`, shareNothing);
  const answer = await iris.messages({ sourceDomain: BASE_DOMAIN, txHash: `0x${'0'.repeat(64)}` });
  if (answer.kind === 'rate_limited') return warn('Iris', 'it is rate-limiting this address', shareNothing);
  if (answer.kind !== 'error') return ok('Iris', 'answers');
  return fail('Iris', answer.detail, "Check IRIS_API_URL, the way out of this network, and Circle's status page.");
}

/** If the transmitter does not trust Iris's keys, every transfer waits for a re-attestation that cannot help. */
export async function diagnoseAttesters(iris: Iris, circle: CircleState): Promise<Diagnosis[]> {
  const keys = await iris.attesters();
  if (keys.kind !== 'attesters') {
    const detail = keys.kind === 'error' ? keys.detail : 'rate limited';
    return [warn('Attesters', `Iris did not list its keys: ${detail}`, 'Run this again once Iris answers.')];
  }
  const trusted = await circle.attesters(keys.addresses);
  if (!trusted) return [];
  const { enabled, threshold } = trusted;
  const strangers = keys.addresses.filter((address) => !enabled.includes(address)).map(checksummed);
  const text = `the transmitter trusts ${enabled.length} of Iris's ${keys.addresses.length} keys, and needs ${threshold}`;
  if (enabled.length >= threshold && strangers.length === 0) return [ok('Attesters', text)];
  const named = strangers.length > 0 ? `${text}; it does not trust ${strangers.join(', ')}` : text;
  const remedy =
    'Check that IS_TESTNET and IRIS_API_URL match the chain. If they do, Circle is changing its keys: wait.';
  return [(enabled.length < threshold ? fail : warn)('Attesters', named, remedy)];
}

/** Checks our wallets against USDC's blacklist, because a relay that pays its fee to a blacklisted wallet reverts. */
export async function diagnoseBlacklist(
  circle: CircleState,
  wallets: Address[],
  takesFee: boolean,
): Promise<Diagnosis[]> {
  const listed = await Promise.all(wallets.map((wallet) => circle.isBlacklisted(wallet)));
  const verdict = takesFee && !listed.includes(false) ? fail : warn;
  const text = 'USDC has blacklisted it, so it cannot send a relay that pays a fee';
  return wallets
    .filter((_, index) => listed[index])
    .map((wallet) => verdict(`Wallet ${checksummed(wallet)}`, text, 'Drain it, and replace its key.'));
}

/** Checks that a route's fee settings can take effect. Throws Misconfigured if they promise a fee that is never paid. */
export async function diagnoseFees({
  routes: [route],
  forQuotes,
  gasPrices,
}: Pick<ServedContract, 'routes' | 'forQuotes' | 'gasPrices'>) {
  const { name, chain, origin, policy } = route;
  if (!policy.fee.required && !gasPrices) return [];
  const variant = await forQuotes.variant();
  if (variant !== 'relay-fee') {
    throw new Misconfigured(
      `${origin}: this router pays no relay fee, so a price feed or a required fee would guard nothing`,
    );
  }
  if (!gasPrices) return [];
  const subject = `Price feed of route ${name} on ${chain}`;
  const { price, isStale } = await gasPrices.tokenPrice();
  const text = price
    ? `${decimal(price.answer, price.decimals)} dollars, from ${iso(price.updatedAt)}`
    : 'it has given no price';
  return [
    isStale ? warn(subject, `stale: ${text}`, "Check the feed's address, and Chainlink's status.") : ok(subject, text),
  ];
}

export async function diagnoseJobs(index: JobIndex, now: number): Promise<Diagnosis[]> {
  const [waits, webhooks] = await Promise.all([index.waits(now), index.webhookBacklog()]);
  const findings = waits
    .filter(({ code }) => !ROUTINE_WAITS.includes(code))
    .map(({ code, jobs, oldestSince }) =>
      warn('Jobs', `${jobs} waiting for ${code} since ${iso(oldestSince)}. ${WAIT_CODES[code]}`, NEXT_STEPS[code]),
    );
  if (findings.length === 0) findings.push(ok('Jobs', 'none is held'));
  if (webhooks.oldestAt !== null && now - webhooks.oldestAt > WEBHOOK_PATIENCE_MS) {
    const text = `${webhooks.events} undelivered, the oldest from ${iso(webhooks.oldestAt)}`;
    findings.push(warn('Webhooks', text, 'GET /admin/webhooks/failures says whose receiver fails, and how.'));
  }
  return findings;
}

/** The CCTP gauges come from the database, so every replica reports the same: aggregate them with max. */
export function publishCctpGauges(
  meter: Meter,
  context: Pick<CctpContext, 'jobs' | 'index' | 'clock' | 'served'>,
): void {
  const { jobs, index, clock, served } = context;
  // The gauges of one scrape share these reads, and the next scrape makes its own.
  const waits = new TtlCache(clock, 0, () => index.waits(clock.now()));
  const backlog = new TtlCache(clock, 0, () => index.webhookBacklog());
  const secondsSince = (at: number | null) => (at === null ? 0 : Math.max(0, clock.now() - at) / 1000);
  const byReason = (valueOf: (group: WaitGroup) => number) => async () => {
    const groups = await waits.get(null);
    return Object.keys(WAIT_CODES).map((reason) => {
      const group = groups.find(({ code }) => code === reason);
      return { labels: { reason }, value: group ? valueOf(group) : 0 };
    });
  };

  meter.gauge('xrelay_jobs', 'Jobs, by status', ['status'], async () => {
    const counts = await jobs.countByStatus();
    return JOB_STATUSES.map((status) => ({ labels: { status }, value: counts[status] ?? 0 }));
  });
  const waitingJobs = byReason((group) => group.jobs);
  meter.gauge('xrelay_waiting_jobs', 'Unfinished jobs, by what they wait for', ['reason'], waitingJobs);
  const oldestWaits = byReason((group) => secondsSince(group.oldestSince));
  meter.gauge('xrelay_oldest_wait_seconds', 'The longest wait, by reason', ['reason'], oldestWaits);
  // Routes, chains and reasons have too many combinations to give each a series, so only present waits have one.
  const routeWaits = new TtlCache(clock, 0, () => index.routeWaits(clock.now()));
  const byRoute = (name: string, help: string, valueOf: (group: RouteWaitGroup) => number) =>
    meter.gauge(name, help, ['route', 'chain_id', 'reason'], async () =>
      (await routeWaits.get(null)).map((group) => ({
        labels: { route: group.route, chain_id: String(group.chainId), reason: group.code },
        value: valueOf(group),
      })),
    );
  byRoute('xrelay_route_waiting_transfers', 'Unfinished transfers, by what they wait for', (group) => group.transfers);
  byRoute('xrelay_route_oldest_wait_seconds', 'The longest such wait', (group) => secondsSince(group.oldestSince));
  for (const { routes, gasPrices } of served) {
    if (!gasPrices) continue;
    const labels = { route: routes[0].name, chain_id: String(routes[0].chainId) };
    meter.gauge(
      'xrelay_price_feed_stale',
      "Whether a route's feed gives no fresh price",
      ['route', 'chain_id'],
      async () => [{ labels, value: Number((await gasPrices.tokenPrice()).isStale) }],
    );
  }
  meter.gauge('xrelay_webhook_backlog', 'Events not yet delivered', [], async () => [
    { value: (await backlog.get(null)).events },
  ]);
  meter.gauge('xrelay_webhook_oldest_seconds', 'The age of the oldest of them', [], async () => [
    { value: secondsSince((await backlog.get(null)).oldestAt) },
  ]);
}
