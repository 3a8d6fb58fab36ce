import { attestationOf } from '../../domain/cctp/last-mile.js';
import { isSameDeployment, type Transfer, viewOf } from '../../domain/cctp/transfer.js';
import { transition } from '../../domain/cctp/transition.js';
import type { Hex } from '../../domain/hex.js';
import { Unavailable } from '../errors.js';
import { allEnded, type NextPass } from '../runtime.js';
import type { CctpContext, XReserveApi } from './ports.js';
import { commitDecisions, type DecisionPorts } from './save-changes.js';
import { fieldsOf } from './telemetry.js';

/** Circle allows five requests a second from one address. One is left for whatever else runs there. */
const REQUESTS_PER_SECOND = 4;
export const LAST_MILE_REST_MS = 1000;
const COOLDOWN_MS = 60_000;

type LastMilePorts = DecisionPorts & Pick<CctpContext, 'transfers' | 'served' | 'relaying'>;

/** Fetches Circle's attestation of each final xReserve deposit. A pass makes one second's requests, and then rests. */
export class FollowLastMile {
  private restUntil = 0;

  constructor(
    private readonly ports: LastMilePorts,
    private readonly api: XReserveApi,
  ) {}

  async run(): Promise<NextPass> {
    const { transfers, clock, relaying } = this.ports;
    if (clock.now() < this.restUntil) return this.restUntil - clock.now();
    const due = await transfers.dueForLastMile(clock.now(), REQUESTS_PER_SECOND);
    if (due.length === 0) return null;
    try {
      const decide = async (before: Transfer) => {
        const found = await this.lookUp(before);
        return { before, after: transition(before, { kind: 'remote_checked', ...found }, clock.now(), relaying) };
      };
      await commitDecisions(this.ports, await allEnded(due.map(decide)));
    } finally {
      // The rest is counted from the last reply, because Circle may have counted a request as late as that.
      this.restUntil = Math.max(this.restUntil, clock.now() + LAST_MILE_REST_MS);
    }
    return LAST_MILE_REST_MS;
  }

  private async lookUp(transfer: Transfer) {
    const { clock, log } = this.ports;
    const { ethTxHash } = viewOf(transfer);
    const nonce = transfer.remote?.nonce ?? (await this.nonceOf(transfer));
    if (!nonce || !ethTxHash) return { nonce, attestation: null };
    const reply = await this.api.attestations(ethTxHash);
    if (reply.kind === 'found') return { nonce, attestation: attestationOf(nonce, reply.attestations) };
    if (reply.kind === 'rate_limited') this.restUntil = clock.now() + (reply.retryAfterMs ?? COOLDOWN_MS);
    const reason = reply.kind === 'error' ? reply.detail : 'rate limited';
    log.warn({ ...fieldsOf(transfer), reason }, `The xReserve API gave no answer: ${reason}`);
    return { nonce, attestation: null };
  }

  private async nonceOf(transfer: Transfer): Promise<Hex | null> {
    const contract = this.ports.served.find(({ routes }) => isSameDeployment(routes[0], transfer));
    try {
      return (await contract?.depositNonceOf(transfer)) ?? null;
    } catch (error) {
      if (error instanceof Unavailable) return null;
      throw error;
    }
  }
}
