import { setTimeout as sleep } from 'node:timers/promises';
import { parseEther } from 'ethers';
import { z } from 'zod';
import { CONTRACTS } from '../addresses.js';
import type { Anvil } from '../anvil.js';
import type { Service } from '../service.js';
import type { World } from '../world.js';
import { Reorgs } from './reorgs.js';

const WATCH_MS = 100;

export const switchSchema = z.strictObject({
  attestationSeconds: z.number().nonnegative(),
  fallback: z.boolean(),
  hold: z.boolean(),
  reorg: z.boolean(),
});
export type SwitchState = z.infer<typeof switchSchema>;

/** The unhappy paths that a front end or a backend must handle. Each also acts on transfers that are under way. */
export class Switches {
  state: SwitchState = { attestationSeconds: 0, fallback: false, hold: false, reorg: false };

  constructor(
    private readonly world: World,
    private readonly destinations: Map<number, Anvil>,
  ) {}

  async set(changes: Partial<SwitchState>): Promise<SwitchState> {
    const { iris, admin, relayer } = this.world;
    const { attestationSeconds, fallback, hold } = changes;
    // Not a pause: a quote would show that, and the deposit would never be built.
    if (fallback !== undefined) await admin.blacklist(CONTRACTS.xReserve, fallback);
    if (hold !== undefined) {
      const balance = hold ? 0n : parseEther('100');
      await Promise.all([...this.destinations.values()].map((chain) => chain.setBalance(relayer.address, balance)));
    }
    // Last, so that a transfer which this releases meets the other two.
    if (attestationSeconds !== undefined) iris.attestationDelayMs = 1000 * attestationSeconds;
    return (this.state = { ...this.state, ...changes });
  }

  /** Carries out the `reorg` switch for as long as the service runs. */
  async watch(service: Service): Promise<void> {
    const reorgs = new Reorgs(this.destinations, this.world.relayer.address);
    while (service.running) {
      // A reorg also takes back a balance that was set since the relay's block.
      if (await reorgs.pass(service.logs, this.state.reorg)) await this.set({ hold: this.state.hold });
      await sleep(WATCH_MS);
    }
  }
}
