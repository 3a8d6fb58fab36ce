// The rules of the example lane, which answers each Ping event with one transaction. A real lane keeps such a file in
// src/application/<lane>. It knows the follower and the sender only through their ports.
import type { Batch, Subscription } from '../../src/application/chain/subscription.js';
import { FollowReports, type ReportHandler } from '../../src/application/delivery/follow-reports.js';
import type { Clock, Logger, NextPass, Transaction, UnitOfWork } from '../../src/application/runtime.js';
import { type Intents, senderLoop } from '../../src/application/sending/intents.js';
import type { LogFilter } from '../../src/domain/chain/blocks.js';
import type { Reorg } from '../../src/domain/chain/cursor.js';
import {
  currentKey,
  type Delivery,
  dueAt,
  over,
  readReport,
  spendRetry,
  startTry,
  tryOf,
  UNTRIED,
} from '../../src/domain/delivery/delivery.js';
import type { Address, Hex } from '../../src/domain/hex.js';
import type { IntentReport } from '../../src/domain/sending/intent.js';

/** The lane's name is also that of its wallet pool, its kind of subject and its sending loop. */
export const ECHO = 'echo';
/** The topic of the event `Ping()`. */
export const PING: Hex = '0xca6e822df923f741dfe968d15d80a18abd25bd1e748bcb9ad81fea5bbb7386af';

const BATCH = 100;
const RETRIES = { intervalMs: 100, allowedRetries: 2, longestDelayMs: 10_000 };
const TERMS = { accessList: [], priority: 0n, notAfter: null, maxGas: null, unbudgeted: false };

export interface Echo {
  /** The id is the chain, the transaction and the event's position in it, which a reorg does not change. */
  id: string;
  chainId: number;
  blockNumber: number;
  to: Address;
  data: Hex;
  delivery: Delivery<'retry'>;
  /** The transaction that executed the call, once one has. */
  txHash: Hex | null;
}

export interface EchoPorts {
  intents: Intents;
  echoes: {
    /** Stores a new echo. One that is already known keeps its delivery, and is no longer orphaned. */
    add(echo: Echo): Promise<void>;
    /** Marks the echoes from this block on as orphaned, and returns them. An orphaned echo is never due. */
    orphan(chainId: number, fromBlock: number): Promise<Echo[]>;
    due(now: number, limit: number): Promise<Echo[]>;
    find(ids: string[]): Promise<Echo[]>;
    save(echo: Echo): Promise<void>;
  };
}

interface Surroundings {
  unitOfWork: UnitOfWork<EchoPorts>;
  clock: Clock;
  log: Logger;
}

/** Turns the Ping events of one contract into echoes that are due. */
export class WatchPings implements Subscription<EchoPorts> {
  readonly id = ECHO;
  readonly filter: LogFilter[];
  private readonly chainId: number;
  private readonly target: Address;

  constructor(chainId: number, { source, target }: { source: Address; target: Address }) {
    this.chainId = chainId;
    this.target = target;
    this.filter = [{ address: source, topics: [PING] }];
  }

  async apply(tx: Transaction<EchoPorts>, { events }: Batch) {
    const { chainId, target: to } = this;
    for (const { transaction, position } of events) {
      const { hash, block } = transaction;
      const id = `${chainId}:${hash}:${position}`;
      await tx.echoes.add({
        id,
        chainId,
        blockNumber: block.number,
        to,
        data: hash,
        delivery: dueAt(UNTRIED, 0),
        txHash: null,
      });
    }
    if (events.length > 0) tx.wakeups.wake(ECHO);
    return {};
  }

  async revert(tx: Transaction<EchoPorts>, { fromBlock }: Reorg): Promise<void> {
    const orphans = await tx.echoes.orphan(this.chainId, fromBlock);
    await tx.intents.withdraw(orphans.flatMap(({ delivery }) => currentKey(delivery) ?? []));
    tx.wakeups.wake(senderLoop(this.chainId));
  }
}

/** Starts a try for each echo that is due. The echo and its intent commit together, so a crash loses neither. */
export const sendEchoes = ({ unitOfWork, clock }: Surroundings) => ({
  run: (): Promise<NextPass> =>
    unitOfWork.run(async (tx) => {
      const now = clock.now();
      const due = await tx.echoes.due(now, BATCH);
      for (const echo of due) {
        const { id, chainId, to, data } = echo;
        const subject = { kind: ECHO, id };
        const delivery = startTry<'retry'>(echo.delivery, subject);
        await tx.echoes.save({ ...echo, delivery });
        await tx.intents.submit([{ ...tryOf(delivery, subject), chainId, pool: ECHO, to, data, ...TERMS }], now);
        tx.wakeups.wake(senderLoop(chainId));
      }
      return due.length === BATCH ? 0 : null;
    }),
});

/** Says what one of the sender's reports makes of an echo. Only a revert uses up a retry. */
function afterReport(echo: Echo, report: IntentReport, now: number): Echo {
  const news = readReport(echo.delivery, report, () => null, now);
  switch (news.kind) {
    case 'outdated':
      return echo;
    case 'succeeded':
      return { ...echo, delivery: over(echo.delivery, report.key), txHash: news.report.txHash };
    case 'under_way':
      return { ...echo, delivery: news.delivery, txHash: null };
    case 'ended': {
      const delivery = news.delivery.revert
        ? spendRetry(news.delivery, 'the call reverted', now, RETRIES)
        : news.delivery;
      return { ...echo, delivery, txHash: null };
    }
  }
}

export function echoReports(ports: Surroundings) {
  const takeReports: ReportHandler<EchoPorts> = async (tx, reports, now) => {
    for (const echo of await tx.echoes.find([...reports.keys()])) {
      await tx.echoes.save((reports.get(echo.id) ?? []).reduce((last, report) => afterReport(last, report, now), echo));
    }
  };
  return new FollowReports(ports, { pool: ECHO, handlers: { [ECHO]: takeReports } });
}
