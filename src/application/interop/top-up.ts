import { type Address, checksummed } from '../../domain/hex.js';
import { keyOf } from '../../domain/sending/intent.js';
import { printable } from '../../domain/text.js';
import type { NextPass } from '../runtime.js';
import { senderLoop } from '../sending/intents.js';
import { CLAIM_POOL, type InteropChain, type InteropContext, RELAY_POOL } from './ports.js';

/** A drip (a Drippie payment to a wallet) has a fixed name, so that it is found even if older than the index. */
export const dripNameOf = (wallet: Address): string => `xrelay:${checksummed(wallet)}`;

type TopUpPorts = Pick<InteropContext, 'relayWallets' | 'claimWallets' | 'events' | 'unitOfWork' | 'clock' | 'log'>;

/** Tops up our wallets on one chain, by running the Drippie contract's payments (drips) that are due to them. */
export class TopUp {
  constructor(
    private readonly context: TopUpPorts,
    private readonly chain: InteropChain,
  ) {}

  async run(): Promise<NextPass> {
    const { relayWallets, claimWallets, unitOfWork, clock, log } = this.context;
    const { chainId } = this.chain;
    const [forRelays, forClaims] = await Promise.all([this.dripsFor(relayWallets), this.dripsFor(claimWallets)]);
    for (const name of new Set([...forRelays, ...forClaims])) {
      // An empty wallet cannot pay the gas for its own top-up, so the relay pool and the claim pool send each other's.
      const pool = forRelays.includes(name) && claimWallets.length > 0 ? CLAIM_POOL : RELAY_POOL;
      if (!(await this.chain.isDripDue(name))) continue;
      log.debug({ chainId, drip: printable(name), pool }, 'A drip is due');
      await unitOfWork.run(async (tx) => {
        const run = await tx.drips.begin(chainId, name);
        if (run === null) return;
        // A drip has the highest priority, and no budget holds it, as other intents may be waiting for its money.
        const terms = { chainId, pool, priority: 1n, notAfter: null, maxGas: null, unbudgeted: true };
        await tx.intents.submit([{ ...this.chain.dripCall(name), ...run, key: keyOf(run), ...terms }], clock.now());
        tx.wakeups.wake(senderLoop(chainId));
      });
    }
    return null;
  }

  private async dripsFor(wallets: Address[]): Promise<string[]> {
    return [...wallets.map(dripNameOf), ...(await this.context.events.dripsFor(this.chain.chainId, wallets))];
  }
}
