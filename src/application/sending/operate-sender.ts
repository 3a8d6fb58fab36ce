import { decimal } from '../../domain/bigint.js';
import { type Address, checksummed } from '../../domain/hex.js';
import type { Controls, SendingPolicy } from '../../domain/sending/policy.js';
import type { AdminAction, AdminLog } from '../admin-log.js';
import { NotFound } from '../errors.js';
import type { Runtime, UnitOfWork } from '../runtime.js';
import type { Chain } from './chain.js';
import { senderLoop } from './intents.js';
import type { ReadWallets } from './read-wallets.js';
import type { ControlStore } from './sender-store.js';
import { poolOf, type WalletPool } from './signer.js';

export interface OperatorPorts {
  controls: ControlStore;
  adminLog: AdminLog;
}

/** Changes a sender's controls at run time. They are stored, so they bind every replica and outlive a restart. */
export class OperateSender {
  constructor(
    private readonly ports: Pick<Runtime, 'clock' | 'log'> & {
      chain: Pick<Chain, 'chainId'>;
      pools: WalletPool[];
      policy: Pick<SendingPolicy, 'maxFeePerGas'>;
    },
    private readonly unitOfWork: UnitOfWork<OperatorPorts>,
  ) {}

  holds(wallet: Address): boolean {
    return poolOf(this.ports.pools, wallet) !== undefined;
  }

  setPaused(paused: boolean, from: string): Promise<void> {
    return this.change({ action: paused ? 'pause' : 'resume', from }, (controls) => ({ ...controls, paused }));
  }

  /** Sets the fee cap. A null cap brings back the configured one. */
  setFeeCap(wanted: bigint | null, from: string): Promise<void> {
    // An override that equals the configured cap would go unnoticed, until it outlived a change of the configuration.
    const maxFeePerGas = wanted === this.ports.policy.maxFeePerGas ? null : wanted;
    const detail = maxFeePerGas === null ? 'as configured' : `${decimal(maxFeePerGas, 9)} gwei`;
    return this.change({ action: 'set_fee_cap', detail, from }, (controls) => ({ ...controls, maxFeePerGas }));
  }

  async setDraining(wallet: Address, drain: boolean, from: string): Promise<void> {
    const action = drain ? 'drain_wallet' : 'resume_wallet';
    const detail = `chain ${this.ports.chain.chainId}`;
    await this.change({ action, target: checksummed(wallet), detail, from }, (controls) => {
      const others = controls.draining.filter((address) => address !== wallet);
      return { ...controls, draining: drain ? [...others, wallet] : others };
    });
  }

  private async change(
    what: Pick<AdminAction, 'action' | 'from'> & Partial<AdminAction>,
    edit: (controls: Controls) => Controls,
  ): Promise<void> {
    const { chain, clock, log } = this.ports;
    const action = { at: clock.now(), target: `chain ${chain.chainId}`, detail: null, ...what };
    await this.unitOfWork.run(async (tx) => {
      await tx.controls.change(edit);
      await tx.adminLog.record(action);
      tx.wakeups.wake(senderLoop(chain.chainId));
    });
    const detail = action.detail ? `: ${action.detail}` : '';
    log.warn({ chainId: chain.chainId, action: action.action }, `Admin: ${action.action} on ${action.target}${detail}`);
  }
}

export interface OperatedSender {
  chainId: number;
  wallets: ReadWallets;
  operate: OperateSender;
}

/** Finds the senders that an operator's request means: one chain's, or all of them. */
export class SenderDirectory {
  constructor(private readonly senders: OperatedSender[]) {}

  get chainIds(): number[] {
    return this.senders.map(({ chainId }) => chainId);
  }

  /** Gives the chain's sender, or the first sender if no chain is named. */
  one(chainId?: number): OperatedSender {
    const sender = this.senders.find((each) => each.chainId === (chainId ?? each.chainId));
    if (!sender) throw new NotFound('Chain not found');
    return sender;
  }

  /** Gives the chain's sender, or every sender if no chain is named. */
  some(chainId?: number): OperatedSender[] {
    return chainId === undefined ? this.senders : [this.one(chainId)];
  }

  holding(wallet: Address, chainId?: number): OperatedSender[] {
    const found = this.some(chainId).filter(({ operate }) => operate.holds(wallet));
    if (found.length === 0) throw new NotFound('Wallet not found');
    return found;
  }
}
