import { backstopOf } from '../../domain/cctp/backstop.js';
import { inUsdc } from '../../domain/cctp/relay-fee.js';
import { classifyRevert, EXPIRED } from '../../domain/cctp/reverts.js';
import { deliveryOf, reattestationOf, type RelayPolicy, type Transfer, viewOf } from '../../domain/cctp/transfer.js';
import type { Assessment } from '../../domain/cctp/transition.js';
import { waitOf } from '../../domain/delivery/delivery.js';
import { type Address, checksummed } from '../../domain/hex.js';
import type { Expectation, PriceRange } from '../../domain/sending/intent.js';
import type { GasPrices } from './gas-prices.js';
import type { Foresight, PreparedCall, Receiver, RelayCall } from './receiver.js';

interface Examiner {
  receiver: Receiver;
  gasPrices: GasPrices | null;
  foresight: Foresight;
  policy: RelayPolicy;
  wallets: Address[];
  now: number;
  mayHaveOldSender(): Promise<boolean>;
}

/** A call that is ready for the sender, with what the sender must hold it to. */
export type Relay = RelayCall & { expectation?: Expectation; gasPrice?: PriceRange | null };

/** Decides whether a transfer can be relayed now, with which outcome and for what fee. */
export async function assess(
  transfer: Transfer,
  examiner: Examiner,
): Promise<{ assessment: Assessment; relay?: Relay }> {
  const { receiver, gasPrices, foresight, policy } = examiner;
  const prepared = await receiver.prepare(transfer, policy.relayFee);
  const obstacle = await obstacleTo(transfer, prepared, examiner);
  if (obstacle) return { assessment: obstacle };
  const { fallback, detail, expectation, ...forecast } = await foresight.outcomeOf(
    transfer,
    prepared.call,
    isUntroubled(transfer) && !(await examiner.mayHaveOldSender()),
  );
  if (forecast.obstacle) return { assessment: forecast.obstacle };
  const ready = ({ call, relayFee, remoteDomain }: PreparedCall, gasPrice: PriceRange | null = null) => ({
    assessment: { kind: 'ready', relayFee, remoteDomain, fallback, detail } as const,
    relay: { ...call, expectation, gasPrice },
  });
  const { offer } = prepared;
  if (!gasPrices || offer === null) return ready(prepared);

  // Paying a fee takes gas too, so the call is measured with one.
  const paying = await receiver.prepare(transfer, offer);
  const priced = await gasPrices.price(paying.call, offer, transfer.released);
  if (priced)
    return 'kind' in priced
      ? { assessment: priced }
      : ready(await receiver.prepare(transfer, priced.fee), priced.gasPrice);
  const cause = await obstacleTo(transfer, paying, examiner, { mustSimulate: true });
  return { assessment: cause ?? { kind: 'wait', code: 'retry', reason: 'its simulations disagree' } };
}

/** The sender simulates every try, so a transfer that has met nothing but an outage is handed over with no call. */
function isUntroubled(transfer: Transfer): boolean {
  const code = viewOf(transfer).waitingFor?.code ?? 'node_unavailable';
  return deliveryOf(transfer).tries === 0 && code === 'node_unavailable' && !reattestationOf(transfer);
}

/** Asks the chain what stands in the way of a transfer's relay. A transfer that has met no trouble needs no call. */
async function obstacleTo(
  transfer: Transfer,
  { call, offer }: PreparedCall,
  { receiver, policy, wallets, now }: Examiner,
  { mustSimulate = false } = {},
): Promise<Assessment | null> {
  const delivery = deliveryOf(transfer);
  const obstacle = await firstLook();
  if (obstacle?.kind !== 'final') return obstacle;

  // Failing a transfer is final, so the revert must repeat, and must not be due to a bad attestation.
  const again = await simulate(false);
  if (again?.kind !== 'final') return again;
  const meaning = classifyRevert((await receiver.askTransmitter(transfer))?.reason ?? null);
  return meaning.kind === 'reattest' && meaning.reason !== EXPIRED ? meaning : again;

  async function firstLook(): Promise<Assessment | null> {
    const ownHold = holdOfOurs();
    // Someone else may relay what we hold. Dust is not asked about at once, because anyone can make thousands.
    const isAsked =
      ownHold && (waitOf(delivery) !== null || ownHold.code === 'forwarding' || ownHold.code === 'not_owner');
    if (ownHold) return (isAsked ? await ifSettled() : null) ?? ownHold;
    if (delivery.kind === 'held' && delivery.revert) {
      const { reason, txHash } = delivery.revert;
      // A node may fail to say why a mined call reverted. If the cause still holds, a simulation shows it.
      const shown = txHash && reason === null ? await simulate(false) : null;
      return shown ?? explain(reason, !txHash);
    }
    const mayBeBlocked = waitOf(delivery) !== null && !(transfer.state.kind === 'held' && isUntroubled(transfer));
    return mayBeBlocked || mustSimulate ? simulate(true) : null;
  }

  function holdOfOurs(): Extract<Assessment, { kind: 'wait' }> | null {
    if (transfer.amount < policy.minAmount && !transfer.released) {
      return { kind: 'wait', code: 'below_minimum', reason: `the minimum is ${inUsdc(policy.minAmount)}` };
    }
    if (policy.fee.required && offer !== null && offer < policy.relayFee && !transfer.released) {
      const reason = `it offers ${inUsdc(offer)}, and the fee is ${inUsdc(policy.relayFee)}`;
      return { kind: 'wait', code: 'fee_too_low', reason };
    }
    const backstop = backstopOf(transfer, policy);
    if (backstop && now < backstop.until) return { kind: 'wait', code: 'forwarding', ...backstop };
    const isStrangers = call.from && !wallets.includes(call.from) ? call.from : null;
    return isStrangers && { kind: 'wait', code: 'not_owner', reason: `the owner is ${checksummed(isStrangers)}` };
  }

  async function simulate(mayRepeat: boolean): Promise<Assessment | null> {
    const result = await receiver.simulate(call);
    if (!result.ok) return explain(result.reason, mayRepeat);
    // An earlier try passed its estimate and was mined as a revert. The estimates may come from a stale node, so the
    // transmitter is asked directly before more gas is spent.
    const cause = transfer.wasted && (await receiver.askTransmitter(transfer));
    const meaning = cause && classifyRevert(cause.reason);
    if (meaning?.kind === 'wait') return meaning;
    if (transfer.released || result.gas <= policy.maxGas) return null;
    return { kind: 'wait', code: 'gas_limit', reason: `needs ${result.gas} gas` };
  }

  async function explain(reason: string | null, mayRepeat: boolean): Promise<Assessment | null> {
    const explained = await receiver.explain(reason, transfer);
    if (!explained && mayRepeat) return simulate(false);
    const meaning = explained ?? { kind: 'unexplained', reason };
    if (meaning.kind === 'wait' || meaning.kind === 'reattest') return meaning;
    // No transfer fails, or spends a retry, when its money has arrived.
    return (await ifSettled()) ?? (meaning.kind === 'settled' ? { kind: 'wait', code: 'retry', reason } : meaning);
  }

  async function ifSettled(): Promise<Assessment | null> {
    return (await receiver.isSettled(transfer)) ? { kind: 'settled' } : null;
  }
}
