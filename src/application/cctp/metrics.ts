import { OUTCOMES } from '../../domain/cctp/outcome.js';
import type { Meter } from '../telemetry.js';

/** From a fast block to Linea's attestations. */
const STAGE_BUCKETS = [0.1, 0.25, 0.5, 1, 2.5, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 21_600, 129_600];

export type CctpMetrics = ReturnType<typeof cctpMetrics>;

export function cctpMetrics(meter: Meter) {
  return {
    ended: meter.counter('xrelay_relays_total', 'Transfers that ended, by outcome', {
      outcome: [...OUTCOMES, 'unknown', 'failed', 'cancelled'],
    }),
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
