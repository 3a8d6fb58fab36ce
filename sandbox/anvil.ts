import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { toQuantity } from 'ethers';
import { supervise, type Supervised } from './process.js';
import { callRpc, type RpcReceipt } from './rpc.js';

export interface AnvilOptions {
  /** Default: a free one. */
  port?: number;
  chainId?: number;
  /** Seconds between blocks; may have a fraction. Default: a block for each transaction. */
  blockTime?: number;
  gasLimit?: number;
  /** `safe` is this many blocks behind the head and `finalized` twice as many. Default: 32. */
  slotsInEpoch?: number;
  args?: string[];
}

/** A transaction from one of anvil's own unlocked accounts. */
export interface Transaction {
  from: string;
  /** None creates a contract. */
  to?: string;
  data?: string;
  value?: string;
  /** With a limit nothing is estimated, so a transaction that reverts is mined all the same. */
  gas?: number;
  tip?: bigint;
}

export class Anvil {
  private lastSend: Promise<unknown> = Promise.resolve();

  constructor(
    readonly url: string,
    private readonly process: Supervised,
    private readonly options: AnvilOptions,
  ) {}

  get pid(): number | undefined {
    return this.process.child.pid;
  }

  get exited(): Promise<number | null> {
    return this.process.exited;
  }

  rpc<T = unknown>(method: string, ...params: unknown[]): Promise<T> {
    return callRpc<T>(this.url, method, params);
  }

  async blockNumber(): Promise<number> {
    return Number(await this.rpc<string>('eth_blockNumber'));
  }

  async mine(blocks = 1): Promise<void> {
    await this.rpc('anvil_mine', toQuantity(blocks));
  }

  /** Mines until the present head is `finalized`. */
  finalize(): Promise<void> {
    return this.mine(2 * (this.options.slotsInEpoch ?? 32));
  }

  async setAutomine(on: boolean): Promise<void> {
    await this.rpc('evm_setAutomine', on);
  }

  /** Whole seconds. Zero stops mining altogether. */
  async setIntervalMining(seconds: number): Promise<void> {
    await this.rpc('evm_setIntervalMining', seconds);
  }

  /** Replaces the last blocks with empty ones. Their transactions do not return to the pool. */
  async reorg(depth = 1): Promise<void> {
    await this.rpc('anvil_reorg', depth, []);
  }

  async setBalance(address: string, wei: bigint): Promise<void> {
    await this.rpc('anvil_setBalance', address, toQuantity(wei));
  }

  /** The number of transactions that the next block could take. */
  async pendingCount(): Promise<number> {
    return Number((await this.rpc<{ pending: string }>('txpool_status')).pending);
  }

  receipt(hash: string): Promise<RpcReceipt | null> {
    return this.rpc('eth_getTransactionReceipt', hash);
  }

  /** Puts a transaction in the pool and returns its hash. Throws the revert if its estimate fails. */
  async send({ gas, tip, ...call }: Transaction): Promise<string> {
    const limit = gas ?? Math.ceil(1.2 * Number(await this.rpc<string>('eth_estimateGas', call)));
    const fees = tip ? { maxPriorityFeePerGas: toQuantity(tip), maxFeePerGas: toQuantity(2n * tip) } : {};
    // One at a time: anvil picks the nonce, and two requests at once can get the same one.
    const sent = this.lastSend.then(() =>
      this.rpc<string>('eth_sendTransaction', { ...call, ...fees, gas: toQuantity(limit) }),
    );
    this.lastSend = sent.catch(() => undefined);
    return sent;
  }

  /** Sends a transaction and sees it mined. Without automine that takes a block, which others in the pool join. */
  async transact(transaction: Transaction): Promise<RpcReceipt> {
    const hash = await this.send(transaction);
    if (!(await this.rpc<boolean>('anvil_getAutomine'))) await this.mine();
    const deadline = Date.now() + 30_000;
    while (Date.now() < deadline) {
      const receipt = await this.receipt(hash);
      if (receipt) return receipt;
      await sleep(5);
    }
    throw new Error(`transaction ${hash} was not mined`);
  }

  async stop(): Promise<void> {
    this.process.child.kill('SIGKILL');
    await this.process.exited;
  }
}

export async function startAnvil(options: AnvilOptions = {}): Promise<Anvil> {
  const flags = Object.entries({
    '--host': '127.0.0.1',
    '--port': options.port ?? 0,
    '--chain-id': options.chainId,
    '--block-time': options.blockTime,
    '--gas-limit': options.gasLimit,
    '--slots-in-an-epoch': options.slotsInEpoch,
  }).flatMap(([flag, value]) => (value === undefined ? [] : [flag, String(value)]));

  const running = supervise(binary(), [...flags, ...(options.args ?? [])]);
  const anvil = new Anvil(`http://${await listeningAddress(running, /Listening on (\S+)\s/)}`, running, options);
  await anvil.rpc('anvil_setLoggingEnabled', false);
  return anvil;
}

/** The binary itself: the npm wrapper starts slowly, and orphans anvil when it is killed. */
function binary(): string {
  const name = `@foundry-rs/anvil-${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
  try {
    // From the wrapper, whose dependency it is: an install that does not hoist hides it from here.
    const wrapper = createRequire(import.meta.url).resolve('@foundry-rs/anvil/package.json');
    return createRequire(wrapper).resolve(`${name}/bin/anvil`);
  } catch (cause) {
    throw new Error(`The sandbox needs anvil, and ${name} is missing. Run: npm install --include=optional`, { cause });
  }
}

/** Reading the port from the node's banner leaves no moment in which another process could take it. */
export function listeningAddress({ child, exited }: Supervised, banner: RegExp): Promise<string> {
  return new Promise((resolve, reject) => {
    let output = '';
    const read = (chunk: Buffer) => {
      output += chunk.toString();
      const address = banner.exec(output)?.[1];
      if (!address) return;
      for (const stream of [child.stdout, child.stderr]) stream.off('data', read).resume();
      resolve(address);
    };
    child.stdout.on('data', read);
    child.stderr.on('data', read);
    exited.then((code) => reject(new Error(`The node exited with code ${String(code)}:\n${output}`)), reject);
  });
}
