import { type GethLimits, gethRefusal, type Sender } from './geth-rules.js';
import { type Call, quantity, refusal, type Reply, type Upstream } from './rpc.js';
import {
  decodeTransaction,
  fromRpc,
  type PoolTransaction,
  type RpcTransaction,
  type SignedTransaction,
  toPendingRpc,
} from './transaction.js';

const DELEGATION_PREFIX = '0xef0100';

export interface PoolSettings extends GethLimits {
  /** In wei per gas. A transaction offered with a lower tip is pooled, but blocks pass it over. */
  minerMinimumTip: bigint;
}

type PoolContent = Record<'pending' | 'queued', Record<string, Record<string, RpcTransaction>>>;

/**
 * anvil's pool under geth's rules. anvil is asked what it holds each time, so a test may mine, drop and reorg on it
 * directly. Only the transactions that the miner passes over are kept here.
 */
export class GethPool {
  private settings: PoolSettings = { minimumTip: 0n, minerMinimumTip: 0n, feeCeiling: 10n ** 18n };
  private held: SignedTransaction[] = [];
  private forwarded: SignedTransaction[] = [];
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly upstream: Upstream) {}

  async handle(call: Call): Promise<Reply> {
    const [subject, tag] = call.params;
    if (call.method === 'eth_sendRawTransaction') return this.inTurn(() => this.offer(call));
    if (this.held.length === 0) return this.upstream.send(call);

    if (call.method === 'eth_getTransactionCount' && tag === 'pending') {
      return this.inTurn(async () => ({ result: quantity(await this.pendingNonce(String(subject))) }));
    }
    const held = call.method === 'eth_getTransactionByHash' && this.held.find(({ hash }) => hash === subject);
    if (held) await this.inTurn(() => this.readSender(held.from));
    return held && this.holds(held.hash) ? { result: toPendingRpc(held) } : this.upstream.send(call);
  }

  holds(hash: unknown): boolean {
    return this.held.some((transaction) => transaction.hash === hash);
  }

  configure(settings: Partial<PoolSettings>): Promise<void> {
    return this.inTurn(async () => {
      this.settings = { ...this.settings, ...settings };
      const released = this.held.filter((transaction) => this.isMinable(transaction));
      this.held = this.held.filter((transaction) => !released.includes(transaction));
      // One that anvil refuses by now, as under the base fee, counts as evicted.
      for (const transaction of released.sort((a, b) => a.nonce - b.nonce)) await this.forward(transaction);
    });
  }

  dropHeld(): Promise<void> {
    return this.inTurn(() => void (this.held = []));
  }

  private async offer(call: Call): Promise<Reply> {
    const offered = decodeTransaction(call.params[0]);
    if (!offered) return this.upstream.send(call);
    const reason = gethRefusal(offered, await this.readSender(offered.from), this.settings);
    if (reason) return refusal(reason);

    const minable = this.isMinable(offered);
    const reply = minable ? await this.forward(offered) : { result: offered.hash };
    if ('error' in reply) return reply;
    this.held = this.held.filter(({ from, nonce }) => from !== offered.from || nonce !== offered.nonce);
    if (!minable) this.held.push(offered);
    return reply;
  }

  private async forward(transaction: SignedTransaction): Promise<Reply> {
    const reply = await this.upstream.send({ method: 'eth_sendRawTransaction', params: [transaction.raw] });
    if ('result' in reply) this.forwarded.push(transaction);
    return reply;
  }

  /** Behind a nonce gap, anvil keeps a replaced transaction beside its replacement and lists either one. */
  private latestVersion(listed: PoolTransaction): PoolTransaction {
    const sender = this.forwarded.find(({ hash }) => hash === listed.hash)?.from;
    return this.forwarded.findLast(({ from, nonce }) => from === sender && nonce === listed.nonce) ?? listed;
  }

  /** Also forgets transactions whose nonce has been used. */
  private async readSender(address: string): Promise<Sender> {
    const isSender = (other: string) => other.toLowerCase() === address.toLowerCase();
    // In this order, a block that is mined between the reads cannot be charged twice.
    const balance = BigInt(await this.upstream.read('eth_getBalance', address, 'latest'));
    const { pending, queued } = await this.upstream.read<PoolContent>('txpool_content');
    const nonce = Number(await this.upstream.read('eth_getTransactionCount', address, 'latest'));
    const code = await this.upstream.read('eth_getCode', address, 'latest');

    const isOpen = (transaction: SignedTransaction) => !isSender(transaction.from) || transaction.nonce >= nonce;
    this.held = this.held.filter(isOpen);
    this.forwarded = this.forwarded.filter(isOpen);
    const inNode = [...Object.entries(queued), ...Object.entries(pending)]
      .flatMap(([from, byNonce]) => (isSender(from) ? Object.values(byNonce) : []))
      .map((listed) => this.latestVersion(fromRpc(listed)));
    const pooled = new Map<number, PoolTransaction>();
    for (const transaction of [...inNode, ...this.held.filter(({ from }) => isSender(from))]) {
      if (transaction.nonce >= nonce) pooled.set(transaction.nonce, transaction);
    }
    return { nonce, balance, pooled, delegated: code.startsWith(DELEGATION_PREFIX) };
  }

  private async pendingNonce(address: string): Promise<number> {
    const sender = await this.readSender(address);
    let nonce = sender.nonce;
    while (sender.pooled.has(nonce)) nonce++;
    return nonce;
  }

  private isMinable(transaction: PoolTransaction): boolean {
    return transaction.maxPriorityFeePerGas >= this.settings.minerMinimumTip;
  }

  /** One at a time, as under geth's pool lock: two offers must not both pass a check against the same state. */
  private inTurn<Result>(task: () => Result | Promise<Result>): Promise<Result> {
    const result = this.queue.then(task);
    this.queue = result.catch(() => undefined);
    return result;
  }
}
