import type { Hex } from '../../domain/hex.js';
import { followRelayReport, type InteropPolicy, RELAY_SUBJECT } from '../../domain/interop/message.js';
import { CLAIM_SUBJECT, followClaimReport } from '../../domain/interop/refund.js';
import { describeDrop, type IntentReport } from '../../domain/sending/intent.js';
import { FollowReports, type ReportHandler } from '../delivery/follow-reports.js';
import { attemptOf, DRIP_SUBJECT, type InteropContext, type InteropPorts, type InteropTransaction } from './ports.js';
import { type Save, saveMessages, saveRefunds, type SavingPorts } from './save-changes.js';
import { observeDrip } from './telemetry.js';

type ReportPorts = SavingPorts & Pick<InteropContext, 'unitOfWork' | 'policy' | 'explain'>;
type Handler = ReportHandler<InteropPorts>;

/** Builds the loop that applies the sender's reports on one wallet pool to messages, refunds and drips. */
export function interopReports(ports: ReportPorts, pool: string): FollowReports<InteropPorts> {
  const handlers = {
    [RELAY_SUBJECT]: handlerOf(ports, (tx, ids) => tx.messages.find(ids), followRelayReport, saveMessages),
    [CLAIM_SUBJECT]: handlerOf(ports, (tx, ids) => tx.refunds.find(ids), followClaimReport, saveRefunds),
    [DRIP_SUBJECT]: dripHandler(ports),
  };
  return new FollowReports(ports, { pool, handlers, begin: (tx) => tx.locks.enter(), admit });
}

async function admit(tx: InteropTransaction, reports: IntentReport[]): Promise<IntentReport[]> {
  const hashes = reports.flatMap(({ subject }) => (subject.kind === DRIP_SUBJECT ? [] : (subject.id as Hex)));
  const locked = await tx.locks.freeMessages(hashes);
  return reports.filter(({ subject }) => subject.kind === DRIP_SUBJECT || locked.has(subject.id as Hex));
}

function handlerOf<Item extends { id: Hex }>(
  ports: ReportPorts,
  find: (tx: InteropTransaction, hashes: Hex[]) => Promise<Item[]>,
  follow: (item: Item, report: IntentReport, problem: string, policy: InteropPolicy, now: number) => Item,
  save: Save<Item>,
): Handler {
  return async (tx, reports, now) => {
    const attempts = [...reports.values()].flat().map((report) => ({
      ...attemptOf(report, now, report.state),
      error: problemOf(ports, report),
      txHash: 'txHash' in report ? report.txHash : null,
    }));
    await tx.attempts.record(attempts);
    const step = (item: Item, report: IntentReport) =>
      follow(item, report, problemOf(ports, report) ?? '', ports.policy, now);
    const changes = (await find(tx, [...reports.keys()] as Hex[])).flatMap((before) => {
      const after = (reports.get(before.id) ?? []).reduce(step, before);
      return after === before ? [] : { before, after };
    });
    await save(ports, tx, changes);
  };
}

function dripHandler(ports: ReportPorts): Handler {
  return async (tx, reports) => {
    for (const report of [...reports.values()].flat()) {
      const drip = report.state === 'queued' || report.state === 'sent' ? null : await tx.drips.end(report);
      if (drip) tx.afterCommit(() => observeDrip(ports, drip.chainId, drip.name, problemOf(ports, report)));
    }
  };
}

function problemOf(ports: ReportPorts, report: IntentReport): string | null {
  if (report.state === 'reverted') return ports.explain(report.data);
  if (report.state === 'too_costly') return `it needs ${report.gas} gas`;
  return report.state === 'dropped' ? describeDrop(report) : null;
}
