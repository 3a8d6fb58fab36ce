import type { Address } from '../../domain/hex.js';
import { takesWork, type Controls } from '../../domain/sending/controls.js';
import { isPricedOut, type Market } from '../../domain/sending/fees.js';
import type { Account } from '../../domain/sending/plan-wallet.js';
import { Recent } from '../recent.js';
import type { SenderContext } from './context.js';
import type { Ledger } from './ledger.js';
import type { ControlStore } from './sender-store.js';

export interface WalletStatus {
  address: Address;
  /** Null when its key is no longer configured. */
  pool: string | null;
  /** Null while the node does not answer. */
  account: Account | null;
  /** At today's gas price. */
  callsRemaining: number | null;
  inFlight: number;
  /** In flight for longer than it takes to be due a fee bump. */
  stuck: number;
  oldestInFlightAt: number | null;
  draining: boolean;
}

export interface SenderStatus {
  chainId: number;
  controls: Controls;
  configuredMaxFeePerGas: bigint;
  market: Market | null;
  wallets: WalletStatus[];
}

const NODE_PATIENCE_MS = 2000;

/** The wallets as an operator sees them. It is needed most in an outage, so it does without the node if it must. */
export class ReadWallets {
  private readonly accounts: Recent<Address, Account>;
  private readonly market: Recent<null, Market>;

  constructor(
    private readonly context: Pick<SenderContext, 'chain' | 'clock' | 'policy' | 'pools'> & {
      controls: Pick<ControlStore, 'read'>;
    },
    private readonly ledger: Pick<Ledger, 'unmined'>,
  ) {
    const { chain, clock, policy } = context;
    this.accounts = new Recent(clock, policy.intervalMs, (address) => chain.account(address));
    this.market = new Recent(clock, policy.intervalMs, () => chain.market());
  }

  async run(): Promise<SenderStatus> {
    const { chain, clock, policy, pools } = this.context;
    const [controls, unmined] = await Promise.all([this.context.controls.read(), this.ledger.unmined()]);
    const configured = pools.flatMap(({ signers }) => signers.map(({ address }) => address));
    const addresses = [...new Set([...configured, ...unmined.map(({ address }) => address)])];
    const [market, accounts] = await Promise.all([
      this.ifAnswered(this.market.get(null)),
      Promise.all(addresses.map((address) => this.ifAnswered(this.accounts.get(address)))),
    ]);
    const price = market ? (market.baseFee ?? 0n) + market.tip : 0n;

    const wallets = addresses.map((address, index): WalletStatus => {
      const pool = pools.find(({ signers }) => signers.some((signer) => signer.address === address));
      const account = accounts[index] ?? null;
      const signedAt = unmined.find((wallet) => wallet.address === address)?.signedAt ?? [];
      return {
        address,
        pool: pool?.name ?? null,
        account,
        callsRemaining: account && pool && price > 0n ? Number(account.balance / (pool.typicalGas * price)) : null,
        inFlight: signedAt.length,
        stuck: signedAt.filter((at) => clock.now() - at > policy.bumpAfterMs).length,
        oldestInFlightAt: signedAt[0] ?? null,
        draining: controls.draining.includes(address),
      };
    });
    return { chainId: chain.chainId, controls, configuredMaxFeePerGas: policy.maxFeePerGas, market, wallets };
  }

  /** What would hold any new call of a pool, as far as the wallets and the price of gas show. */
  async obstacleFor(pool: string): Promise<'paused' | 'fee_cap' | 'funds' | null> {
    const { controls, configuredMaxFeePerGas, market, wallets } = await this.run();
    const working = wallets.filter((wallet) => wallet.pool === pool && takesWork(controls, wallet.address));
    if (working.length === 0) return 'paused';
    if (market && isPricedOut(market, controls.maxFeePerGas ?? configuredMaxFeePerGas)) return 'fee_cap';
    // A wallet must cover the worst case, which is over twice what it will pay.
    return working.every(({ callsRemaining }) => callsRemaining !== null && callsRemaining < 2) ? 'funds' : null;
  }

  private ifAnswered<Value>(read: Promise<Value>): Promise<Value | null> {
    return Promise.race([read.catch(() => null), this.context.clock.sleep(NODE_PATIENCE_MS).then(() => null)]);
  }
}
