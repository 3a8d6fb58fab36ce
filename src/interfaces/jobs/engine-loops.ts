import { createHash } from 'node:crypto';
import { type FollowerContext, historyLoop, tipLoop } from '../../application/chain/context.js';
import { FillHistory } from '../../application/chain/fill-history.js';
import { FollowTip } from '../../application/chain/follow-tip.js';
import { senderLoop } from '../../application/sending/intents.js';
import { Sender, type SenderContext } from '../../application/sending/sender.js';
import type { LoopSpec } from './loop.js';
import { LoopSource } from './loops.js';

/** Gives a set a short name, for a lease that only replicas with the same configuration should contend for. */
const fingerprint = (items: string[]): string =>
  createHash('sha256').update(items.toSorted().join()).digest('hex').slice(0, 8);

/** Runs one sender for each chain. A sender is made only in `loops`, when every lane has brought its wallet pools. */
export class SenderLoops extends LoopSource {
  constructor(private readonly chains: { chainId: number; name: string | undefined; context: SenderContext }[]) {
    super();
  }

  loops(): LoopSpec[] {
    return this.chains.map(({ chainId, name, context }) => {
      const wallets = context.pools.flatMap(({ signers }) => signers.map(({ address }) => address));
      return {
        name: senderLoop(chainId),
        title: name ? `Sender on ${name}` : 'Sender',
        intervalMs: context.policy.intervalMs,
        // The lease names the wallets, so that while keys are being changed each replica drives the ones that it holds.
        lease: { name: `${senderLoop(chainId)}:${fingerprint(wallets)}` },
        work: new Sender(context),
      };
    });
  }
}

/** The history loop can run this seldom, because the tip loop wakes it when blocks are missing. */
const HISTORY_INTERVAL_MS = 1000;

/** Follows each chain's tip and fills its history, both under one lease. */
export class FollowerLoops extends LoopSource {
  constructor(private readonly chains: (FollowerContext & { pollIntervalMs: number })[]) {
    super();
  }

  loops(): LoopSpec[] {
    // Replicas that follow the same set of chains form a group, and divide those chains among themselves.
    const ids = this.chains.map(({ chainId }) => String(chainId)).sort();
    const group = `chains:${fingerprint(ids)}`;
    return this.chains.flatMap((chain) => {
      const { chainId, name, pollIntervalMs } = chain;
      const lease = { name: tipLoop(chainId), share: { group, position: ids.indexOf(String(chainId)) } };
      const tip = { name: tipLoop(chainId), title: `Follower of ${name}`, intervalMs: pollIntervalMs };
      const history = { name: historyLoop(chainId), title: `History of ${name}`, intervalMs: HISTORY_INTERVAL_MS };
      return [
        { ...tip, lease, work: new FollowTip(chain) },
        { ...history, lease, work: new FillHistory(chain) },
      ];
    });
  }
}
