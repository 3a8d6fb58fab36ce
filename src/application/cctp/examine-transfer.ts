import { decodeForwardParams, relayFeeFor } from '../../domain/cctp/forward-params.js';
import { parseBurn } from '../../domain/cctp/message.js';
import { classifyOutcome } from '../../domain/cctp/outcome.js';
import type { Finding } from '../../domain/cctp/plan-transfer.js';
import { classifyRevert, NONCE_USED, RECEIVE_REVERTED } from '../../domain/cctp/reverts.js';
import type { Settlement, Transfer } from '../../domain/cctp/transfer.js';
import { isConfirmed } from '../../domain/sending/finality.js';
import type { Call } from '../../domain/sending/intent.js';
import type { CctpContext } from './context.js';

/** Asks the chain what stands between transfers and their relay. It lives for one pass. */
export class Examiner {
  private readonly pauses = new Map<number, Promise<boolean>>();

  constructor(private readonly context: Pick<CctpContext, 'router' | 'relaying'>) {}

  async examine(transfer: Transfer): Promise<{ finding: Finding; call: Call }> {
    const { router, relaying } = this.context;
    const variant = await router.variant();
    const burn = parseBurn(transfer.message);
    const params = decodeForwardParams(burn.hookData, variant);
    const relayFee = relayFeeFor(burn, params, relaying.relayFee);
    const call = router.relayCall(variant, transfer, relayFee);

    const obstacle = await this.obstacle(transfer, call);
    if (obstacle) return { finding: obstacle, call };
    const remoteDomain = params?.remoteDomain ?? null;
    const xReservePaused = remoteDomain !== null && (await this.isPaused(remoteDomain));
    return { finding: { kind: 'ready', remoteDomain, xReservePaused, relayFee }, call };
  }

  /** A simulation cannot show this: the router swallows xReserve's revert and falls back. */
  isPaused(remoteDomain: number): Promise<boolean> {
    if (this.context.relaying.fallbackHoldMs === 0) return Promise.resolve(false);
    const read = this.pauses.get(remoteDomain) ?? this.context.router.isXReservePaused(remoteDomain);
    this.pauses.set(remoteDomain, read);
    return read;
  }

  async settlementOf(transfer: Transfer): Promise<{ settlement: Settlement | null; headNumber: number }> {
    const { found, headNumber } = await this.context.router.findSettlement(transfer);
    if (!found) return { settlement: null, headNumber };
    const { events, ...where } = found;
    return { settlement: { ...where, ...classifyOutcome(events, transfer.nonce) }, headNumber };
  }

  /** A transfer that has met no trouble costs no call here: the sender simulates it anyway. */
  private async obstacle(transfer: Transfer, call: Call): Promise<Finding | null> {
    const { minAmount } = this.context.relaying;
    if (transfer.amount < minAmount && !transfer.released) {
      const claimed = transfer.waitingFor && (await this.ifSettled(transfer));
      return claimed ?? { kind: 'wait', code: 'below_minimum', reason: `the minimum is ${minAmount.toString()}` };
    }
    if (transfer.setback) return this.explain(transfer, call, transfer.setback.reason, !transfer.setback.txHash);
    return transfer.waitingFor ? this.simulate(transfer, call, true) : null;
  }

  private async simulate(transfer: Transfer, call: Call, mayRepeat: boolean): Promise<Finding | null> {
    const result = await this.context.router.simulate(call);
    if (!result.ok) return this.explain(transfer, call, result.reason, mayRepeat);
    if (transfer.released || result.gas <= this.context.relaying.maxGas) return null;
    return { kind: 'wait', code: 'gas_limit', reason: `needs ${result.gas.toString()} gas` };
  }

  private async explain(
    transfer: Transfer,
    call: Call,
    reason: string | null,
    mayRepeat: boolean,
  ): Promise<Finding | null> {
    if (reason === RECEIVE_REVERTED) {
      const cause = await this.context.router.askTransmitter(transfer);
      // The router recovers from a used nonce, so that, like no revert at all, means that the state has moved on.
      if (cause && cause.reason !== NONCE_USED) reason = cause.reason ?? reason;
      else if (mayRepeat) return this.simulate(transfer, call, false);
    }
    const meaning = classifyRevert(reason);
    if (meaning.kind === 'wait' || meaning.kind === 'reattest') return meaning;
    // No transfer fails, or spends a retry, when its money has arrived.
    const settled = await this.ifSettled(transfer);
    if (settled) return settled;
    return meaning.kind === 'settled' ? { kind: 'wait', code: 'retry', reason } : meaning;
  }

  async ifSettled(transfer: Transfer): Promise<Finding | null> {
    if (!(await this.context.router.isSettled(transfer))) return null;
    const { settlement, headNumber } = await this.settlementOf(transfer);
    if (!settlement) return null;
    const unconfirmed =
      settlement.txHash && !isConfirmed(settlement.blockNumber, headNumber, this.context.relaying.confirmations);
    return unconfirmed ? { kind: 'wait', code: 'mining', reason: null } : { kind: 'settled', settlement };
  }
}
