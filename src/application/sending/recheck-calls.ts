import type { Ending, Intent } from '../../domain/sending/intent.js';
import { type Attempt, latestCall, type Slot, wantedIntent } from '../../domain/sending/slot.js';
import { Unavailable } from '../errors.js';
import { allEnded } from '../runtime.js';
import { abandon } from './broadcast.js';
import type { Head } from './chain.js';
import { rehearse } from './size-call.js';
import type { TendWalletPorts } from './tend-wallet.js';

type RecheckPorts = Omit<TendWalletPorts, 'sourceBlocks' | 'pools'>;

interface WaitingCall {
  slot: Slot;
  intent: Intent;
  attempt: Attempt;
}

/**
 * Looks again at signed calls that wait to be mined, and returns whether it abandoned any. It abandons two kinds:
 *
 * - A rehearsal shows that the call would succeed without what its lane expects, which could not be undone.
 * - An estimate shows that a private call would now revert or run out of gas. A private endpoint never mines such a
 *   call, so it would hold its nonce for good.
 */
export async function recheckCalls(ports: RecheckPorts, head: Head, slots: Slot[]): Promise<boolean> {
  const now = ports.clock.now();
  const calls = slots.flatMap((slot): WaitingCall | [] => {
    const [intent, attempt] = [wantedIntent(slot, now), latestCall(slot)];
    const isWaiting = !slot.inclusion && now - slot.attempts[0].signedAt >= ports.policy.intervalMs;
    return intent && attempt && isWaiting ? { slot, intent, attempt } : [];
  });
  const guarded = calls.filter(({ intent }) => intent.expectation?.ifUnmet === 'end');
  const names = [...new Set(guarded.map(({ intent }) => intent.expectation?.group))];
  const groups = names.map((name) => guarded.filter(({ intent }) => intent.expectation?.group === name));
  const privateCalls = ports.chain.sendsPrivately ? calls : [];
  const leftOut = privateCalls.filter(({ slot }) => slot.attempts[0].signedAtBlock < head.number);

  const checks = [
    ...groups.map((group) => abandonUnmet(ports, group)),
    ...leftOut.map((call) => abandonReverting(ports, call)),
  ];
  // A recheck that the node will not answer is skipped, so that it does not hold up the wallets.
  const unlessUnavailable = (error: unknown) => {
    if (error instanceof Unavailable) return false;
    throw error;
  };
  return (await allEnded(checks.map((check) => check.catch(unlessUnavailable)))).includes(true);
}

/** Abandons calls that would not meet their expectation. If a group's least-gas call meets it, all are kept. */
async function abandonUnmet(ports: RecheckPorts, group: WaitingCall[]): Promise<boolean> {
  let abandoned = false;
  const byGas = group.toSorted((a, b) => Number(a.attempt.gasLimit - b.attempt.gasLimit));
  for (const { slot, intent, attempt } of byGas) {
    const { expectation } = intent;
    const rehearsal = expectation && (await rehearse(ports.chain, slot.address, intent, expectation, attempt.gasLimit));
    if (!rehearsal) break;
    // A call whose rehearsal reverts has just been mined, or can do no harm.
    if (!rehearsal.ok) continue;
    if (!rehearsal.isMet) {
      await abandon(ports, slot, { state: 'dropped', cause: 'unmet' });
      abandoned = true;
    }
    if (!abandoned) break;
  }
  return abandoned;
}

async function abandonReverting(ports: RecheckPorts, { slot, intent, attempt }: WaitingCall): Promise<boolean> {
  const estimate = await ports.chain.estimate(slot.address, intent);
  // A call that has just been mined reverts when it is run again.
  if ((estimate.ok && estimate.gas <= attempt.gasLimit) || (await ports.chain.receipt(attempt.hash))) return false;
  const ending: Ending = estimate.ok
    ? { state: 'dropped', cause: 'unmet' }
    : { state: 'reverted', txHash: null, data: estimate.revertData };
  await abandon(ports, slot, ending);
  return true;
}
