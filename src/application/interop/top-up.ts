import { checksummed, type Address } from '../../domain/hex.js';
import type { NextPass } from '../runtime.js';
import { senderLoop } from '../sending/intents.js';
import { CLAIM_POOL, RELAY_POOL, type InteropContext } from './context.js';
import type { InteropChain } from './interop-chain.js';

/** Known without the index, which may start after the drip was created. */
export const dripNameOf = (wallet: Address): string => `xrelay:${checksummed(wallet)}`;

/** Runs the drips that are due for our wallets on one chain. */
export class TopUp {
  constructor(
    private readonly context: InteropContext,
    private readonly chain: InteropChain,
  ) {}

  async run(): Promise<NextPass> {
    const { relayWallets, claimWallets, unitOfWork, clock } = this.context;
    const { chainId } = this.chain;
    const [forRelays, forClaims] = await Promise.all([this.dripsFor(relayWallets), this.dripsFor(claimWallets)]);
    for (const name of new Set([...forRelays, ...forClaims])) {
      // An empty wallet cannot pay for its own drip, so each pool sends the other's.
      const pool = forRelays.includes(name) && claimWallets.length > 0 ? CLAIM_POOL : RELAY_POOL;
      if (!(await this.chain.isDripDue(name))) continue;
      await unitOfWork.run(async (tx) => {
        const key = await tx.drips.begin(chainId, name);
        if (key === null) return;
        // Before everything else, which may be waiting for this very money.
        const terms = { key, chainId, pool, priority: 1n, notAfter: null, maxGas: null, unbudgeted: false };
        await tx.intents.submit([{ ...this.chain.dripCall(name), ...terms }], clock.now());
        tx.wakeups.wake(senderLoop(chainId));
      });
    }
    return null;
  }

  private async dripsFor(wallets: Address[]): Promise<string[]> {
    return [...wallets.map(dripNameOf), ...(await this.context.events.dripsFor(this.chain.chainId, wallets))];
  }
}
