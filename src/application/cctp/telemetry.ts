import { gasTokenOf } from '../../domain/cctp/chains.js';
import type { Serving } from '../../domain/cctp/job.js';
import { OUTCOMES } from '../../domain/cctp/outcomes.js';
import { mayUse } from '../../domain/cctp/route.js';
import {
  CANCELLED,
  deliveryOf,
  feeEarned,
  type Transfer,
  type TransferStatus,
  tryKeyOf,
  viewOf,
} from '../../domain/cctp/transfer.js';
import { POOL_PAYS } from '../../domain/sending/intent.js';
import type { Logger, Runtime } from '../runtime.js';
import { inSpan, type Meter } from '../telemetry.js';

/** The buckets reach from a fast block to Linea's attestations, which take over a day. */
const STAGE_BUCKETS = [0.1, 0.25, 0.5, 1, 2.5, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 21_600, 129_600];

export type CctpMetrics = ReturnType<typeof cctpMetrics>;

const ENDINGS = [...OUTCOMES, 'unknown', 'failed', 'cancelled'] as const;

export function cctpMetrics(meter: Meter, { routes, clients }: Pick<Serving, 'routes' | 'clients'>) {
  const ended = meter.counter('xrelay_relays_total', 'Transfers that ended, by outcome', { outcome: ENDINGS });
  // Each route declares a counter for itself, so that only pairs of route and chain that exist become series.
  const [endedOnRoute] = routes.map(({ name, chainId }) =>
    meter.counter('xrelay_route_transfers_total', 'Transfers that ended, by route, chain and outcome', {
      route: [name],
      chain_id: [String(chainId)],
      outcome: ENDINGS,
    }),
  );
  const book = (name: string, help: string, { hasToken = false } = {}) =>
    routes.map((route) =>
      meter.counter<Record<string, string[]>>(name, `${help}, at finality`, {
        client: ['', ...clients.filter((client) => mayUse(client, route)).map((client) => client.name)],
        route: [route.name],
        chain_id: [String(route.chainId)],
        ...(hasToken && { token: [gasTokenOf(route.chainId)] }),
      }),
    );
  const [volume] = book('xrelay_volume_usdc_total', 'The USDC that was burnt for delivered transfers');
  const [fees] = book('xrelay_fees_earned_usdc_total', 'The relay fees that we earned');
  const [cost] = book('xrelay_relay_cost_total', "What our successful relays cost, in the chain's own token", {
    hasToken: true,
  });
  return {
    /** Books a final transfer. It counts for the client that paid, or else for the first that admitted it. */
    booked({ after, paid }: TransferChange) {
      const client = paid && paid.payer !== POOL_PAYS ? paid.payer : (after.payers[0] ?? POOL_PAYS);
      const labels = { client, route: after.route, chain_id: String(after.chainId) };
      volume?.(labels, Number(after.amount) / 1e6);
      fees?.(labels, Number(feeEarned(after)) / 1e6);
      cost?.({ ...labels, token: gasTokenOf(after.chainId) }, Number(paid?.cost ?? 0) / 1e18);
    },
    ended({ route, chainId }: Transfer, outcome: (typeof ENDINGS)[number]) {
      ended({ outcome });
      endedOnRoute?.({ route, chain_id: String(chainId), outcome });
    },
    stage: meter.histogram(
      'xrelay_stage_duration_seconds',
      'From posted to attested, from attested to submitted, and from submitted to confirmed',
      { stage: ['attestation', 'submission', 'confirmation'] },
      STAGE_BUCKETS,
    ),
    iris: meter.counter('xrelay_iris_requests_total', 'Requests to Iris, by result', {
      result: ['ok', 'not_found', 'rate_limited', 'error'],
    }),
    webhook: meter.counter('xrelay_webhook_deliveries_total', 'Tries to deliver a webhook', {
      result: ['ok', 'error', 'given_up'],
    }),
  };
}

export interface TransferChange {
  before: Transfer;
  after: Transfer;
  /** What the relay cost and who paid, if the change comes from a report of its success. */
  paid?: { cost: bigint; payer: string };
}

export interface Observers extends Pick<Runtime, 'log' | 'tracer'> {
  metrics: CctpMetrics;
}

/** Gives the fields of every log line about a transfer. `txHash` is the burn's hash, as in the API. */
export function fieldsOf({ burnTxHash, sourceDomain, route, chainId, id }: Transfer) {
  return { txHash: burnTxHash, sourceDomain, route, chainId, transferId: id };
}

/** Gives the attributes of every span about a transfer. */
export function attributesOf({ burnTxHash, route, chainId, id }: Transfer) {
  return { 'xrelay.transfer_id': id, 'xrelay.tx_hash': burnTxHash, 'xrelay.route': route, 'xrelay.chain_id': chainId };
}

type Snapshot = ReturnType<typeof snapshotOf>;

function snapshotOf(transfer: Transfer) {
  const delivery = deliveryOf(transfer);
  const { tries, retries, dueAt } = delivery;
  const isOwnTx = tryKeyOf(transfer) !== null || (delivery.kind === 'held' && Boolean(delivery.revert?.txHash));
  return { ...viewOf(transfer), tries, retries, dueAt, isOwnTx };
}

/** Tells logs, traces and metrics what has become of a transfer. Call it after the commit. */
export function reportChange({ log, tracer, metrics }: Observers, change: TransferChange): void {
  const [before, after] = [snapshotOf(change.before), snapshotOf(change.after)];
  const { traceparent } = change.after;
  const { status, outcome, ethTxHash, waitingFor } = after;
  const transferLog = log.child(fieldsOf(change.after));
  const step = stepOf(before, after);
  if (step) {
    const attributes = {
      ...attributesOf(change.after),
      'xrelay.status': status,
      'xrelay.outcome': outcome,
      'xrelay.eth_tx_hash': ethTxHash,
      'xrelay.waiting_for': waitingFor?.code ?? null,
    };
    const error = step.name === 'relay.fail' ? after.error : null;
    tracer.span(step.name, { parent: traceparent, startedAt: step.since, attributes, error }, () =>
      logChange(transferLog, change.after, before, after),
    );
  }
  if (after.finalized && !before.finalized) {
    const span = {
      parent: traceparent,
      startedAt: after.confirmedAt ?? undefined,
      attributes: attributesOf(change.after),
    };
    inSpan({ tracer }, 'relay.finalize', span, () => transferLog.info({ outcome, ethTxHash }, 'Relay final'));
    metrics.booked(change);
  }
  if (!step || change.after.reorged) return;

  const observe = (stage: 'submission' | 'confirmation', from: number | null, to: number | null) => {
    if (from !== null && to !== null) metrics.stage({ stage }, (to - from) / 1000);
  };
  if (before.submittedAt === null) observe('submission', after.attestedAt, after.submittedAt);
  if (before.confirmedAt === null) observe('confirmation', after.submittedAt, after.confirmedAt);
  if (status === before.status) return;
  if (status === 'confirmed') metrics.ended(change.after, outcome ?? 'unknown');
  if (status === 'failed') metrics.ended(change.after, after.error === CANCELLED ? 'cancelled' : 'failed');
}

/** Names the trace span for a transfer's change, or gives null for a re-check that found nothing new. */
function stepOf(before: Snapshot, after: Snapshot): { name: string; since?: number } | null {
  const became = (status: TransferStatus) => after.status === status && before.status !== status;
  if (became('confirmed')) return { name: 'relay.confirm', since: after.submittedAt ?? after.attestedAt };
  if (became('failed') || after.retries > before.retries) return { name: 'relay.fail' };
  if (before.status === 'confirmed') return after.status === 'confirmed' ? null : { name: 'relay.reorg' };
  if (after.tries > before.tries)
    return { name: 'relay.submit', since: before.waitingFor?.since ?? before.dueAt ?? undefined };
  if (after.ethTxHash && after.ethTxHash !== before.ethTxHash) return { name: 'relay.signed' };
  return after.waitingFor && after.waitingFor.code !== before.waitingFor?.code ? { name: 'relay.wait' } : null;
}

/** Logs a transfer's change. Operators match on these log lines, so their wording must stay stable. */
function logChange(log: Logger, { burnTxHash: burn, routeKind }: Transfer, before: Snapshot, after: Snapshot): void {
  const { status, ethTxHash, outcome, error, waitingFor } = after;
  if (ethTxHash && ethTxHash !== before.ethTxHash && after.isOwnTx) {
    log.info({ ethTxHash }, `Submitted tx ${ethTxHash} for ${burn}`);
  }
  if (status === 'confirmed' && before.status !== 'confirmed') {
    if (after.recovered) log.warn({ ethTxHash }, `Nonce-consumed recovery used for ${burn}`);
    if (outcome === 'operator_routed')
      log.warn({ outcome }, `Operator-routed for ${burn} (empty or malformed hookData)`);
    if (outcome === 'minted' && routeKind !== 'mint')
      log.warn({ outcome }, `The USDC of ${burn} was minted, but its wrapper's action did not run`);
    log.info({ outcome, ethTxHash }, `Relay confirmed: ${burn} → ${outcome ?? 'unknown'}`);
  }
  if (before.status === 'confirmed' && status !== 'confirmed') {
    log.warn({ status }, `Relay of ${burn} was reorged out, and is ${status} again`);
  }
  if (after.retries > before.retries || (status === 'failed' && before.status !== 'failed')) {
    log.error({ reason: error }, `Submission failed for ${burn}: ${error ?? 'unknown'}`);
  } else if (waitingFor && waitingFor.code !== before.waitingFor?.code) {
    const { code, detail } = waitingFor;
    log.warn({ reason: code, detail }, `Relay of ${burn} is waiting for ${code}${detail ? `: ${detail}` : ''}`);
  }
}
