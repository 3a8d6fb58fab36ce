import { hexlify, keccak256, toUtf8Bytes, zeroPadValue } from 'ethers';
import { ACCOUNTS } from '../../addresses.js';
import { type Anvil, startAnvil } from '../../anvil.js';
import { mailbox } from '../../contracts.js';
import type { RpcReceipt } from '../../rpc.js';
import type { Stage } from '../stage.js';

export interface Dispatched {
  id: string;
  bytes: string;
  receipt: RpcReceipt;
}

/** An anvil with the stand-in mailbox, whose domain is the chain id. */
export class MailboxChain {
  private constructor(
    readonly name: string,
    readonly chainId: number,
    readonly anvil: Anvil,
  ) {}

  static async start(stage: Stage, name: string, chainId: number): Promise<MailboxChain> {
    const anvil = stage.keep(await startAnvil({ chainId }));
    await anvil.rpc('anvil_setCode', mailbox.address, mailbox.artifact.code);
    await anvil.mine();
    return new MailboxChain(name, chainId, anvil);
  }

  /** Its entry in xrelay.yaml. */
  get config() {
    const { chainId, anvil } = this;
    return { chainId, rpc: anvil.url, startBlock: 0, hyperlane: { domain: chainId, mailbox: mailbox.address } };
  }

  async dispatch(to: MailboxChain, text: string): Promise<Dispatched> {
    const call = mailbox.call('dispatch', to.chainId, zeroPadValue(ACCOUNTS.user, 32), hexlify(toUtf8Bytes(text)));
    const receipt = await this.anvil.transact({ from: ACCOUNTS.user, ...call });
    const [log] = receipt.logs;
    if (!log) throw new Error('The dispatch sent no message');
    const bytes = String(mailbox.abi.decodeEventLog('Dispatch', log.data, log.topics).getValue('message'));
    return { id: keccak256(bytes), bytes, receipt };
  }

  deliver({ bytes }: Dispatched, from: string): Promise<RpcReceipt> {
    return this.anvil.transact({ from, ...mailbox.call('process', '0x', bytes) });
  }

  async isDelivered({ id }: Dispatched): Promise<boolean> {
    return BigInt(await this.anvil.rpc<string>('eth_call', mailbox.call('delivered', id), 'latest')) === 1n;
  }

  /** Whether this block is on the chain as it is now, with this transaction in it. */
  async holds(event: { blockNumber: number; blockHash: string; txHash: string }): Promise<boolean> {
    const block = await this.anvil.rpc<{ hash: string; transactions: string[] } | null>(
      'eth_getBlockByNumber',
      `0x${event.blockNumber.toString(16)}`,
      false,
    );
    return block?.hash === event.blockHash && block.transactions.includes(event.txHash);
  }
}
