import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import type { Wakeups } from '../../application/runtime.js';
import type { Database } from './database.js';

const CHANNEL = 'xrelay_wakeup';
const NOTIFY_EVERY_MS = 20;
const RECONNECT_MS = 1000;

/** Wakes loops here at once, and on other replicas by NOTIFY. Any part of this may fail: the loops also tick. */
export class PgWakeups implements Wakeups {
  private readonly origin = randomUUID();
  private readonly handlers = new Map<string, () => void>();
  private readonly unsent = new Set<string>();
  private sending = false;
  private listener: pg.Client | null = null;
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
    if (!this.sending) void this.notify();
  }

  /** Resolves after the first try, and keeps trying. */
  async listen(): Promise<void> {
    if (this.closed) return;
    const client = new pg.Client({ connectionString: this.url, keepAlive: true, connectionTimeoutMillis: 5000 });
    this.listener = client;
    const reconnect = () => {
      if (this.listener !== client) return;
      this.listener = null;
      client.end().catch(() => undefined);
      setTimeout(() => void this.listen(), RECONNECT_MS).unref();
    };
    client.on('error', reconnect).on('end', reconnect);
    client.on('notification', ({ payload = '' }) => {
      const [origin, ...loops] = payload.split(' ');
      if (origin !== this.origin) for (const loop of loops) this.handlers.get(loop)?.();
    });
    await client
      .connect()
      .then(() => client.query(`LISTEN ${CHANNEL}`))
      .catch(reconnect);
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.listener?.end();
  }

  /** Apart from the transactions that cause it, and coalesced, because NOTIFY serializes commits. */
  private async notify(): Promise<void> {
    this.sending = true;
    while (this.unsent.size > 0 && !this.closed) {
      const payload = [this.origin, ...this.unsent].join(' ');
      this.unsent.clear();
      await this.database.manager.query('SELECT pg_notify($1, $2)', [CHANNEL, payload]).catch(() => undefined);
      await sleep(NOTIFY_EVERY_MS);
    }
    this.sending = false;
  }
}
