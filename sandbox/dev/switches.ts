import { parseEther } from 'ethers';
import { z } from 'zod';
import { CONTRACTS } from '../addresses.js';
import type { World } from '../world.js';

export const switchSchema = z.strictObject({
  attestationSeconds: z.number().nonnegative(),
  fallback: z.boolean(),
  hold: z.boolean(),
});
export type SwitchState = z.infer<typeof switchSchema>;

/** The unhappy paths that a front end must show. Each also acts on transfers that are under way. */
export class Switches {
  state: SwitchState = { attestationSeconds: 0, fallback: false, hold: false };

  constructor(private readonly world: World) {}

  async set(changes: Partial<SwitchState>): Promise<SwitchState> {
    const { iris, admin, ethereum, relayer } = this.world;
    const { attestationSeconds, fallback, hold } = changes;
    // Not a pause: a quote would show that, and the deposit would never be built.
    if (fallback !== undefined) await admin.blacklist(CONTRACTS.xReserve, fallback);
    if (hold !== undefined) await ethereum.setBalance(relayer.address, hold ? 0n : parseEther('100'));
    // Last, so that a transfer which this releases meets the other two.
    if (attestationSeconds !== undefined) iris.attestationDelayMs = 1000 * attestationSeconds;
    return (this.state = { ...this.state, ...changes });
  }
}
