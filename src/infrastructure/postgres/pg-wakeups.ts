import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { ignore, type Wakeups } from '../../application/runtime.js';
import { Connection } from './connection.js';
import type { Database } from './database.js';

const CHANNEL = 'xrelay_wakeup';
const NOTIFY_EVERY_MS = 20;
const RECONNECT_MS = 1000;
const CHECK_EVERY_MS = 2000;
const TIMEOUTS = { connectionTimeoutMillis: 5000, query_timeout: 5000 };

/** Wakes loops here at once, and on other replicas by NOTIFY. Any part of this may fail: the loops also tick. */
export class PgWakeups implements Wakeups {
  private readonly origin = randomUUID();
  private readonly handlers = new Map<string, () => void>();
  private readonly unsent = new Set<string>();
  /** A batch of wake-ups belongs to no one trace. */
  private readonly outsideTraces = AsyncLocalStorage.snapshot();
  private sending = false;
  private listener: Connection | null = null;
  private closed = false;

  constructor(
    private readonly database: Database,
    private readonly url: string,
  ) {}

  onWake(loop: string, handler: () => void): void {
    this.handlers.set(loop, handler);
  }

  wakeHere(loop: string): void {
    this.handlers.get(loop)?.();
  }

  wake(loop: string): void {
    this.wakeHere(loop);
    this.unsent.add(loop);
    if (!this.sending) void this.outsideTraces(() => this.notify());
  }

  /** Listens for other replicas' wake-ups. It resolves after the first try, and reconnects in the background. */
  async listen(): Promise<void> {
    if (this.closed) return;
    const client = new Connection({ connectionString: this.url, ...TIMEOUTS });
    this.listener = client;
    const reconnect = () => {
      if (this.listener !== client) return;
      this.listener = null;
      client.end().catch(ignore);
      setTimeout(() => void this.listen(), RECONNECT_MS).unref();
    };
    client.on('error', reconnect).on('end', reconnect);
    client.on('notification', ({ payload = '' }) => {
      const [origin, ...loops] = payload.split(' ');
      if (origin !== this.origin) for (const loop of loops) this.wakeHere(loop);
    });
    try {
      await client.connect();
      await client.prepare();
      await (client as pg.Client).query(`LISTEN ${CHANNEL}`);
      void this.untilDemoted(client).then(reconnect, reconnect);
    } catch {
      reconnect();
    }
  }

  /** After a failover the connection can stay open, to a server that is silent or that no NOTIFY reaches any more. */
  private async untilDemoted(client: pg.Client): Promise<void> {
    for (;;) {
      await sleep(CHECK_EVERY_MS, null, { ref: false });
      const { rows } = await client.query<{ transaction_read_only: string }>('SHOW transaction_read_only');
      if (rows[0]?.transaction_read_only === 'on') return;
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.listener?.end();
  }

  /** Sends wake-ups in batches and outside the transactions that cause them, because NOTIFY serializes commits. */
  private async notify(): Promise<void> {
    this.sending = true;
    while (this.unsent.size > 0 && !this.closed) {
      const payload = [this.origin, ...this.unsent].join(' ');
      this.unsent.clear();
      await this.database.manager.query('SELECT pg_notify($1, $2)', [CHANNEL, payload]).catch(ignore);
      await sleep(NOTIFY_EVERY_MS);
    }
    this.sending = false;
  }
}
