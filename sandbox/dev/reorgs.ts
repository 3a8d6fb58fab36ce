import { z } from 'zod';
import type { Anvil } from '../anvil.js';
import type { LogLine } from '../service.js';

/** A relay stays for this many more blocks before it is undone, so that a caller who polls sees it confirmed. */
const BLOCKS_SHOWN = 2;

const confirmation = z.object({
  msg: z.string().startsWith('Relay confirmed'),
  transferId: z.string(),
  chainId: z.number(),
  ethTxHash: z.string(),
});

interface Block {
  number: string;
  transactions: { hash: string; from: string }[];
}

/** Takes relays back out of their chains, after the service has confirmed them and before they are final. */
export class Reorgs {
  private linesRead = 0;
  /** A transfer is picked only once, so that its next relay can become final. */
  private readonly picked = new Set<string>();
  private readonly due = new Map<string, Anvil>();

  constructor(
    private readonly chainsById: Map<number, Anvil>,
    private readonly relayer: string,
  ) {}

  /** Reads the service's new log lines, and undoes the relays that are due. Resolves to whether it undid any. */
  async pass(logs: LogLine[], isOn: boolean): Promise<boolean> {
    const lines = logs.slice(this.linesRead);
    this.linesRead = logs.length;
    if (!isOn) {
      this.due.clear();
      return false;
    }
    for (const { transferId, chainId, ethTxHash } of lines.flatMap((line) => confirmation.safeParse(line).data ?? [])) {
      const chain = this.chainsById.get(chainId);
      if (chain && !this.picked.has(transferId)) this.due.set(ethTxHash, chain);
      this.picked.add(transferId);
    }
    for (const [txHash, chain] of this.due) if (await this.undoIfDue(txHash, chain)) return true;
    return false;
  }

  private async undoIfDue(txHash: string, chain: Anvil): Promise<boolean> {
    const [receipt, head, final] = await Promise.all([
      chain.receipt(txHash),
      chain.blockNumber(),
      chain.rpc<Block>('eth_getBlockByNumber', 'finalized', false),
    ]);
    const block = receipt && Number(receipt.blockNumber);
    if (block !== null && head < block + BLOCKS_SHOWN) return false;
    this.due.delete(txHash);
    // A final block must never change, and the next block could make one more of them final.
    if (block === null || block <= Number(final.number) + 1) return false;

    const bystanders = await this.othersTransactions(chain, block, head);
    await chain.reorg((await chain.blockNumber()) - block + 1);
    // A real chain would mine these again. One that its sender has replaced meanwhile is refused, as it would be there.
    for (const signed of bystanders) await chain.rpc('eth_sendRawTransaction', signed).catch(() => undefined);
    return true;
  }

  private async othersTransactions(chain: Anvil, first: number, last: number): Promise<string[]> {
    const numbers = Array.from({ length: last - first + 1 }, (_, index) => `0x${(first + index).toString(16)}`);
    const blocks = await Promise.all(numbers.map((number) => chain.rpc<Block>('eth_getBlockByNumber', number, true)));
    const others = blocks
      .flatMap(({ transactions }) => transactions)
      .filter(({ from }) => from !== this.relayer.toLowerCase());
    return Promise.all(others.map(({ hash }) => chain.rpc<string>('eth_getRawTransactionByHash', hash)));
  }
}
