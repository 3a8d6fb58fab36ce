import { decimal, min } from '../../domain/bigint.js';
import { type Address, checksummed } from '../../domain/hex.js';
import { isPricedOut, type Market, priceIn } from '../../domain/sending/fees.js';
import type { Account } from '../../domain/sending/plan-wallet.js';
import { type Controls, type SendingPolicy, takesWork } from '../../domain/sending/policy.js';
import { type Diagnosis, fail, ok, warn } from '../diagnosis.js';
import type { Clock } from '../runtime.js';
import { TtlCache } from '../ttl-cache.js';
import type { Chain } from './chain.js';
import type { ControlStore, Ledger } from './sender-store.js';
import { poolOf, type WalletPool } from './signer.js';

export interface WalletStatus {
  address: Address;
  /** The pool is null when the wallet's key is no longer configured. */
  pool: string | null;
  /** The account is null while the node does not answer. */
  account: Account | null;
  /** How many typical calls the balance pays for at the present gas price. */
  callsRemaining: number | null;
  inFlight: number;
  /** How many of the wallet's transactions have been in flight for long enough to be due a fee bump. */
  stuck: number;
  oldestInFlightAt: number | null;
  draining: boolean;
}

export interface SenderStatus {
  chainId: number;
  /** The symbol of the token in which the chain charges for gas. */
  gasToken: string;
  controls: Controls;
  configuredMaxFeePerGas: bigint;
  market: Market | null;
  /** Whether no block would take a transaction at the cap in force. */
  overFeeCap: boolean;
  wallets: WalletStatus[];
}

interface ReadWalletsPorts {
  chain: Pick<Chain, 'chainId' | 'account' | 'market'>;
  gasToken: string;
  clock: Clock;
  controls: Pick<ControlStore, 'read'>;
  policy: SendingPolicy;
  pools: WalletPool[];
}

const NODE_PATIENCE_MS = 2000;

/** Reports the wallets' state to an operator, and still answers while the node is down, when it is needed most. */
export class ReadWallets {
  private readonly accounts: TtlCache<Address, Account>;
  private readonly market: TtlCache<null, Market>;

  constructor(
    private readonly ports: ReadWalletsPorts,
    private readonly ledger: Pick<Ledger, 'unmined'>,
  ) {
    const { chain, clock, policy } = ports;
    this.accounts = new TtlCache(clock, policy.intervalMs, (address) => chain.account(address));
    this.market = new TtlCache(clock, policy.intervalMs, () => chain.market());
  }

  async run(): Promise<SenderStatus> {
    const { chain, clock, policy, pools, gasToken } = this.ports;
    const { chainId } = chain;
    const [controls, unmined] = await Promise.all([this.ports.controls.read(), this.ledger.unmined(chainId)]);
    const configured = pools.flatMap(({ signers }) => signers.map(({ address }) => address));
    const addresses = [...new Set([...configured, ...unmined.map(({ address }) => address)])];
    const [market, accounts] = await Promise.all([
      this.ifAnswered(this.market.get(null)),
      Promise.all(addresses.map((address) => this.ifAnswered(this.accounts.get(address)))),
    ]);
    const cap = controls.maxFeePerGas ?? policy.maxFeePerGas;
    const overFeeCap = market !== null && isPricedOut(market, cap);
    // While the base fee is under the cap, the tip is lowered to fit.
    const price = market === null ? 0n : overFeeCap ? priceIn(market) : min(priceIn(market), cap);

    const wallets = addresses.map((address, index): WalletStatus => {
      const pool = poolOf(pools, address);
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
    return { chainId, gasToken, controls, configuredMaxFeePerGas: policy.maxFeePerGas, market, overFeeCap, wallets };
  }

  /** Says what would hold up a new call of a pool, or of its one wallet `from`, as far as balances and prices show. */
  async obstacleFor(pool: string, from?: Address | null): Promise<'paused' | 'fee_cap' | 'funds' | null> {
    const { controls, overFeeCap, wallets } = await this.run();
    const eligible = wallets.filter((wallet) => wallet.pool === pool && wallet.address === (from ?? wallet.address));
    const working = eligible.filter(({ address }) => takesWork(controls, address));
    if (working.length === 0) return 'paused';
    if (overFeeCap) return 'fee_cap';
    // A wallet must cover a call's worst-case cost, which is over twice what the call will really cost.
    return working.every(({ callsRemaining }) => callsRemaining !== null && callsRemaining < 2) ? 'funds' : null;
  }

  private ifAnswered<Value>(read: Promise<Value>): Promise<Value | null> {
    return Promise.race([read.catch(() => null), this.ports.clock.sleep(NODE_PATIENCE_MS).then(() => null)]);
  }
}

const LOW_ETH = 10n ** 17n;

/** A token's worth is unknown, so a balance is judged by the calls that it pays for. Under 0.1 ETH must pay for more. */
function isLow(balance: bigint, callsRemaining: number | null, gasToken: string): boolean {
  return gasToken === 'ETH' ? balance < LOW_ETH && (callsRemaining ?? 0) < 1000 : (callsRemaining ?? Infinity) < 100;
}

export function diagnoseSender(status: SenderStatus): Diagnosis[] {
  const { chainId, controls, configuredMaxFeePerGas, overFeeCap, wallets } = status;
  const subject = `Sender on chain ${chainId}`;
  const cap = controls.maxFeePerGas ?? configuredMaxFeePerGas;
  const diagnoses = wallets.flatMap((wallet) => diagnoseWallet(status, wallet));
  if (controls.paused) {
    diagnoses.push(warn(subject, 'an operator has paused it', 'Resume it in the console, or POST /admin/resume.'));
  }
  if (overFeeCap) {
    const text = `gas costs more than the cap of ${decimal(cap, 9)} gwei`;
    diagnoses.push(warn(subject, text, 'Wait for gas to fall, or raise the fee cap in the console.'));
  }
  return diagnoses;
}

function diagnoseWallet({ chainId, gasToken }: SenderStatus, wallet: WalletStatus): Diagnosis[] {
  const { address, pool, account, callsRemaining } = wallet;
  const subject = `Chain ${chainId}, wallet ${checksummed(address)}`;
  if (pool === null) {
    const remedy =
      'Configure its key again until they are mined, and drain the wallet before you remove it. ' +
      'Without the key they are still rebroadcast, but cannot be bumped or cancelled.';
    return [fail(subject, `its key is gone, with nonces in flight: ${wallet.inFlight}`, remedy)];
  }
  if (!account) return [warn(subject, 'its balance cannot be read', 'Mend the RPC endpoints first.')];

  const enoughFor = callsRemaining === null ? '' : `, about ${callsRemaining} relays at the present gas price`;
  const holds = `${decimal(account.balance, 18)} ${gasToken}${enoughFor}`;
  const remedy =
    gasToken === 'ETH' ? 'Send it ETH, to well above 0.1.' : `Send it ${gasToken}, for well over 100 relays.`;
  const isEmpty = account.balance === 0n || (callsRemaining !== null && callsRemaining < 2);
  const diagnoses = [
    (!isLow(account.balance, callsRemaining, gasToken) && !isEmpty) || (wallet.draining && wallet.inFlight === 0)
      ? ok(subject, holds)
      : (isEmpty ? fail : warn)(subject, `low on gas: ${holds}`, remedy),
  ];
  if (account.delegated) {
    const text = 'it has an EIP-7702 delegation, so it sends one transaction at a time';
    diagnoses.push(warn(subject, text, 'Clear the delegation. If you did not set it, the key has leaked: replace it.'));
  }
  if (wallet.stuck > 0) {
    const remedy = 'They are bumped up to the fee cap. If they stay, raise it in the console, or fund the wallet.';
    diagnoses.push(warn(subject, `transactions that blocks have passed over: ${wallet.stuck}`, remedy));
  }
  if (wallet.draining) {
    const remedy = 'Resume it in the console, or remove its key once its last transaction is final.';
    diagnoses.push(warn(subject, `it is draining, with ${wallet.inFlight} in flight`, remedy));
  }
  return diagnoses;
}
