import type { CircleState, Forecast, Foresight, Receiver } from '../../../application/cctp/receiver.js';
import { TtlCache } from '../../../application/ttl-cache.js';
import { parseBurn } from '../../../domain/cctp/message.js';
import { type FallbackCause, isLasting } from '../../../domain/cctp/outcomes.js';
import { classifyRevert, NONCE_USED, RECEIVE_REVERTED } from '../../../domain/cctp/reverts.js';
import type { Transfer } from '../../../domain/cctp/transfer.js';
import { decodeForwardParams, type ForwardParams, relayFeeFor } from '../../../domain/cctp/xreserve.js';
import type { Call } from '../../../domain/sending/intent.js';
import { systemClock } from '../../system-clock.js';
import type { EvmRouter } from './evm-router.js';

/** Makes a Receiver of an XReserveRouter, which mints, takes a fee, and deposits or pays a fallback recipient. */
export function xReserveReceiver(router: EvmRouter, circle: CircleState): Receiver {
  return {
    async verify() {
      await router.facts();
    },
    async prepare(transfer, fee) {
      const variant = await router.variant();
      const burn = parseBurn(transfer.message);
      const params = decodeForwardParams(burn.hookData, variant);
      const relayFee = relayFeeFor(burn, params, fee);
      const offer = variant === 'relay-fee' ? relayFeeFor(burn, params, burn.amount) : null;
      const call = router.relayCall(variant, transfer, relayFee);
      return { call, relayFee, offer, remoteDomain: params?.remoteDomain ?? null };
    },
    simulate: (call) => router.simulate(call),
    async explain(reason, transfer) {
      if (reason !== RECEIVE_REVERTED) return classifyRevert(reason);
      const cause = await router.askTransmitter(transfer);
      // If the transmitter succeeds, or reports a used nonce (which the router survives), the revert is out of date.
      return cause && cause.reason !== NONCE_USED ? classifyRevert(cause.reason ?? reason) : null;
    },
    askTransmitter: (bytes) => router.askTransmitter(bytes),
    foresight: () => new DepositForesight(router, circle),
    get isRehearsed() {
      return router.rehearsals.isAnswering;
    },
    isSettled: (transfer) => router.isSettled(transfer),
    findSettlement: (transfer, maySearch) => router.findSettlement(transfer, maySearch),
  };
}

/**
 * The router swallows xReserve's revert and falls back, so only a call's logs show its outcome.
 *
 * - A transfer's first try is not checked in advance. The sender rehearses it, and returns it if it would fall back.
 * - A later try is rehearsed by this class too, and Circle's getters only name the cause of a fallback.
 * - On a node that cannot rehearse, the getters decide. A hook's need for gas is then unknown, so it gets the most.
 */
class DepositForesight implements Foresight {
  private readonly obstacles: TtlCache<number, FallbackCause | null>;
  private readonly hookExecutors: TtlCache<number, boolean>;

  constructor(
    private readonly router: EvmRouter,
    private readonly circle: CircleState,
  ) {
    this.obstacles = new TtlCache(systemClock, Infinity, (domain) => circle.depositObstacle(domain));
    this.hookExecutors = new TtlCache(systemClock, Infinity, (domain) => circle.hasHookExecutor(domain));
  }

  obstacleAt(remoteDomain: number): Promise<FallbackCause | null> {
    return this.obstacles.get(remoteDomain);
  }

  async outcomeOf(transfer: Transfer, call: Call, isUntroubled: boolean): Promise<Forecast> {
    const { router } = this;
    const params = decodeForwardParams(parseBurn(transfer.message).hookData, await router.variant());
    if (!params) return { fallback: null };
    const deposit = {
      ...router.forwardLog,
      group: `${transfer.contract} ${params.remoteDomain}`,
      ifUnmet: 'end',
    } as const;
    const fallsBack = isUntroubled && router.rehearsals.works !== false ? false : await router.wouldFallBack(call);
    if (fallsBack !== null) {
      const fallback = fallsBack ? ((await this.causeOf(params)) ?? 'unknown') : null;
      return { fallback, expectation: { ...deposit, ifUnrehearsed: 'end' } };
    }
    const [fallback, hasHook] = await Promise.all([this.causeOf(params), this.hookExecutors.get(params.remoteDomain)]);
    return { fallback, expectation: { ...deposit, ifUnrehearsed: hasHook ? 'most_gas' : 'estimate' } };
  }

  private async causeOf({ remoteDomain, remoteRecipient }: ForwardParams): Promise<FallbackCause | null> {
    const { circle } = this;
    const read = async (obstacle: Promise<FallbackCause | null>) => {
      const [cause, isBlocklisted] = await Promise.all([obstacle, circle.isBlocklisted(remoteDomain, remoteRecipient)]);
      return isBlocklisted ? 'blocklisted' : cause;
    };
    const cause = await read(this.obstacleAt(remoteDomain));
    // A lasting obstacle lets the transfer fall back at once, so the obstacle is read a second time to be sure.
    return cause && isLasting(cause) ? read(circle.depositObstacle(remoteDomain)) : cause;
  }
}
