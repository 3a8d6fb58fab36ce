import { checksummed, type Address } from '../../domain/hex.js';
import type { Controls } from '../../domain/sending/controls.js';
import type { AdminAction, AdminLog } from '../admin-log.js';
import type { UnitOfWork } from '../unit-of-work.js';
import type { SenderContext } from './context.js';
import { senderLoop } from './intents.js';
import type { ControlStore } from './sender-store.js';

export interface OperatorPorts {
  controls: ControlStore;
  adminLog: AdminLog;
}

/** Run-time controls. They are stored, so they bind every replica and outlive a restart. */
export class OperateSender {
  constructor(
    private readonly context: Pick<SenderContext, 'chain' | 'clock' | 'log' | 'pools'>,
    private readonly unitOfWork: UnitOfWork<OperatorPorts>,
  ) {}

  holds(wallet: Address): boolean {
    return this.context.pools.some(({ signers }) => signers.some(({ address }) => address === wallet));
  }

  setPaused(paused: boolean, from: string): Promise<void> {
    return this.change({ action: paused ? 'pause' : 'resume', from }, (controls) => ({ ...controls, paused }));
  }

  /** Null returns to the configured cap. */
  setFeeCap(maxFeePerGas: bigint | null, from: string): Promise<void> {
    const detail = maxFeePerGas === null ? 'as configured' : `${Number(maxFeePerGas) / 1e9} gwei`;
    return this.change({ action: 'set_fee_cap', detail, from }, (controls) => ({ ...controls, maxFeePerGas }));
  }

  async setDraining(wallet: Address, drain: boolean, from: string): Promise<void> {
    await this.change(
      { action: drain ? 'drain_wallet' : 'resume_wallet', target: checksummed(wallet), from },
      (controls) => {
        const others = controls.draining.filter((address) => address !== wallet);
        return { ...controls, draining: drain ? [...others, wallet] : others };
      },
    );
  }

  private async change(
    what: Pick<AdminAction, 'action' | 'from'> & Partial<AdminAction>,
    edit: (controls: Controls) => Controls,
  ): Promise<void> {
    const { chain, clock, log } = this.context;
    const action = { at: clock.now(), target: `chain ${chain.chainId}`, detail: null, ...what };
    await this.unitOfWork.run(async (tx) => {
      await tx.controls.change(edit);
      await tx.adminLog.record(action);
      tx.wakeups.wake(senderLoop(chain.chainId));
    });
    log.warn(`Admin: ${action.action} on ${action.target}${action.detail ? `: ${action.detail}` : ''}`);
  }
}
