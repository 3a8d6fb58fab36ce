import type { Hex } from '../../domain/hex.js';
import { parseIntentKey, type AttemptKind } from '../../domain/interop/message.js';
import { followRelayReport } from '../../domain/interop/plan-message.js';
import { followClaimReport } from '../../domain/interop/refund.js';
import type { IntentReport } from '../../domain/sending/intent.js';
import { printable } from '../../domain/text.js';
import type { NextPass } from '../runtime.js';
import type { InteropContext } from './context.js';
import type { Change } from './report-change.js';
import { saveMessages, saveRefunds } from './save-changes.js';
import type { Attempt, InteropTransaction } from './stores.js';

const BATCH = 256;

/** Brings messages, refunds and drips in step with what the sender reports of one pool. It needs only the database. */
export class FollowReports {
  constructor(
    private readonly context: InteropContext,
    private readonly pool: string,
  ) {}

  async run(): Promise<NextPass> {
    const { context } = this;
    const { policy } = context;
    const now = context.clock.now();
    const read = await context.unitOfWork.run(async (tx) => {
      await tx.lockLane();
      const reports = await tx.intents.read(this.pool, BATCH);
      const of = (kind: string) => reports.filter(({ key }) => parseIntentKey(key).kind === kind);
      const [relays, claims] = [of('relay'), of('claim')];
      await tx.attempts.record([
        ...relays.map((report) => this.attempt('relay', report, now)),
        ...claims.map((report) => this.attempt('claim', report, now)),
      ]);

      const messages = await this.follow(
        relays,
        (hashes) => tx.messages.find(hashes),
        (message, report, problem) => followRelayReport(message, report, problem, policy, now),
      );
      await saveMessages(context, tx, messages);
      const refunds = await this.follow(
        claims,
        (hashes) => tx.refunds.find(hashes),
        (refund, report, problem) => followClaimReport(refund, report, problem, policy, now),
      );
      await saveRefunds(context, tx, refunds);
      for (const report of of('drip')) await this.endDrip(tx, report);
      return reports.length;
    });
    return read === BATCH ? 0 : null;
  }

  private async follow<Item extends { id: Hex }>(
    reports: IntentReport[],
    find: (hashes: Hex[]) => Promise<Item[]>,
    step: (item: Item, report: IntentReport, problem: string) => Item,
  ): Promise<Change<Item>[]> {
    if (reports.length === 0) return [];
    return (await find(reports.map(({ key }) => parseIntentKey(key).hash))).flatMap((before) => {
      const own = reports.filter(({ key }) => key.includes(before.id));
      const after = own.reduce((item, report) => step(item, report, this.problemOf(report) ?? ''), before);
      return after === before ? [] : { before, after };
    });
  }

  private async endDrip(tx: InteropTransaction, report: IntentReport): Promise<void> {
    const { log, metrics } = this.context;
    const drip = report.state === 'queued' || report.state === 'sent' ? null : await tx.drips.end(report.key);
    if (!drip) return;
    const problem = this.problemOf(report);
    const what = `Drip ${printable(drip.name)} on chain ${drip.chainId}`;
    tx.afterCommit(() => {
      metrics.drip({ chain_id: String(drip.chainId), result: problem === null ? 'ok' : 'failed' });
      if (problem === null) log.info(`${what} has run`);
      else log.error(`${what} failed: ${problem}`);
    });
  }

  private attempt(kind: AttemptKind, report: IntentReport, at: number): Attempt {
    const { hash: messageHash, number } = parseIntentKey(report.key);
    const txHash = 'txHash' in report ? report.txHash : null;
    return { messageHash, kind, number, at, result: report.state, txHash, error: this.problemOf(report) };
  }

  private problemOf(report: IntentReport): string | null {
    if (report.state === 'reverted') return this.context.explain(report.data);
    if (report.state === 'too_costly') return `it needs ${report.gas} gas`;
    if (report.state !== 'dropped') return null;
    return report.cause === 'invalid' ? 'the node refuses the transaction as invalid' : report.cause;
  }
}
