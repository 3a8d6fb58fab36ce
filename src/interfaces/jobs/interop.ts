import { ClaimRefunds } from '../../application/interop/claim-refunds.js';
import { interopReports } from '../../application/interop/follow-reports.js';
import { WEBHOOK_LOOP } from '../../application/interop/notice-ports.js';
import { CLAIM_POOL, claimLoop, type InteropContext, RELAY_POOL, relayLoop } from '../../application/interop/ports.js';
import { RelayMessages } from '../../application/interop/relay-messages.js';
import { TopUp } from '../../application/interop/top-up.js';
import type { InteropWebhooks } from '../../application/interop/webhooks.js';
import { reportsLoop } from '../../application/sending/intents.js';
import type { LoopSpec, LoopWork } from './loop.js';
import { LoopSource } from './loops.js';

/** The interop lane has up to three loops for each chain, one for each wallet pool's reports, and one for its webhook. */
export class InteropLoops extends LoopSource {
  constructor(
    private readonly context: InteropContext,
    private readonly settings: { intervalMs: number; topUpIntervalMs: number },
    private readonly webhooks: InteropWebhooks,
  ) {
    super();
  }

  loops(): LoopSpec[] {
    const { context, settings } = this;
    const loops: LoopSpec[] = [];
    const add = (name: string, title: string, work: LoopWork, intervalMs = settings.intervalMs) =>
      loops.push({ name, title, intervalMs, lease: { name }, work });
    for (const chain of context.chains.values()) {
      const { chainId, gasTank, drippie } = chain;
      add(relayLoop(chainId), `Interop relayer on chain ${chainId}`, new RelayMessages(context, chain));
      if (gasTank) add(claimLoop(chainId), `Refunds on chain ${chainId}`, new ClaimRefunds(context, chain));
      const topUp = `interop:top-up:${chainId}`;
      if (drippie) add(topUp, `Top-up on chain ${chainId}`, new TopUp(context, chain), settings.topUpIntervalMs);
    }
    for (const pool of [RELAY_POOL, CLAIM_POOL]) {
      add(reportsLoop(pool), 'Interop reports', interopReports(context, pool));
    }
    const delivery = this.webhooks.delivery();
    if (delivery) add(WEBHOOK_LOOP, 'Interop webhooks', delivery);
    return loops;
  }
}
