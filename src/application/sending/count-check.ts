import type { Address } from '../../domain/hex.js';
import { isCountExplained } from '../../domain/sending/plan-wallet.js';
import type { SendingPolicy } from '../../domain/sending/policy.js';
import type { Slot } from '../../domain/sending/slot.js';
import type { Runtime } from '../runtime.js';
import type { Chain } from './chain.js';

/** A key also used elsewhere can send between two readings of its transaction count, but not this many times. */
const SAME_LEAP = 1000;
/** Few keys have sent this many transactions, and some private endpoints answer a billion on purpose. */
const IMPLAUSIBLE_LEAP = 1_000_000;
const LONGEST_ORDINARY_WAIT_MS = 250;

interface CountCheckPorts extends Pick<Runtime, 'clock' | 'log'> {
  chain: Pick<Chain, 'recount'>;
  policy: SendingPolicy;
}

/**
 * Decides whether to act on a wallet's transaction count. A count that does not follow from our own slots is believed
 * only once it has stood for a while and an independent reading agrees, because a nonce taken from a wrong count leaves
 * a hole. A restart forgets what was believed, which costs one more reading.
 */
export class CountCheck {
  private readonly believed = new Map<Address, number>();
  private readonly doubted = new Map<Address, { count: number; since: number }>();

  constructor(private readonly ports: CountCheckPorts) {}

  /** The wallets whose transaction count is in doubt. They are read again even if their work went to another wallet. */
  get doubtedWallets(): Address[] {
    return [...this.doubted.keys()];
  }

  async believes(address: Address, count: number, slots: Slot[], headNumber: number): Promise<boolean> {
    // A slot that was signed on an implausible count would vouch for the same wrong answer, unless it has been mined.
    const witnesses = this.isImplausible(address, count) ? slots.filter(({ inclusion }) => inclusion) : slots;
    const isKnown = count === this.believed.get(address) || isCountExplained(count, witnesses);
    if (!isKnown && !(await this.isConfirmed(address, count, slots, headNumber))) return false;
    this.doubted.delete(address);
    this.believed.set(address, count);
    return true;
  }

  private isImplausible(address: Address, count: number): boolean {
    return count - (this.believed.get(address) ?? 0) > IMPLAUSIBLE_LEAP;
  }

  private async isConfirmed(address: Address, count: number, slots: Slot[], headNumber: number): Promise<boolean> {
    const { chain, clock, log, policy } = this.ports;
    const isImplausible = this.isImplausible(address, count);
    let doubt = this.doubted.get(address);
    if (!doubt || Math.abs(count - doubt.count) > SAME_LEAP) {
      this.doubted.set(address, (doubt = { count, since: clock.now() }));
      if (isImplausible) log.warn({ wallet: address, count }, 'The node gives an implausible transaction count');
    }
    const isNewKey = count === 0 && slots.length === 0;
    const waitMs = isImplausible ? 10 * policy.intervalMs : Math.min(policy.intervalMs, LONGEST_ORDINARY_WAIT_MS);
    if (!isNewKey && clock.now() - doubt.since < waitMs) return false;
    const again = await chain.recount(address, headNumber);
    if (again !== count && clock.now() - doubt.since >= waitMs + 10 * policy.intervalMs) {
      doubt.since = clock.now() - waitMs;
      const fields = { wallet: address, count, again };
      log.warn(fields, 'A wallet gets no work while readings of its transaction count differ');
    }
    return again === count;
  }
}
