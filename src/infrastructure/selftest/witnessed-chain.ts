import { Interface } from 'ethers';
import { z } from 'zod';
import { Stop } from '../../application/cctp/selftest/journal.js';
import type { Chain, Receipt, SettlementTarget } from '../../application/cctp/selftest/ports.js';
import { messageOf, Unavailable } from '../../application/errors.js';
import { SILENT_LOG } from '../../application/runtime.js';
import { netAmountOf } from '../../domain/cctp/message.js';
import { moved, type Settlement, TRANSFER_TOPIC } from '../../domain/cctp/selftest/judge.js';
import { classifyOutcome } from '../../domain/cctp/xreserve.js';
import {
  type Address,
  addressToWord,
  bytesAt,
  eventTopic,
  type Hex,
  readUint,
  wordCount,
  wordToAddress,
  ZERO_ADDRESS,
} from '../../domain/hex.js';
import type { Log } from '../../domain/sending/intent.js';
import { routerEvents } from '../evm/cctp/router-abi.js';
import { RECEIVED_TOPIC } from '../evm/cctp/transmitter.js';
import { codeAt, readWord } from '../evm/contracts.js';
import { Rehearser } from '../evm/rehearser.js';
import { RpcEndpoint } from '../evm/rpc-endpoint.js';
import { unlessRefused } from '../evm/rpc-error.js';
import { RpcPool } from '../evm/rpc-pool.js';
import { blockHeader, bytes, count, log, receipt, toQuantity } from '../evm/rpc-schemas.js';
import { HttpClient } from '../http-client.js';

export const TIMEOUT_MS = 15_000;

const GETTERS = new Interface([
  'function balanceOf(address)',
  'function allowance(address, address)',
  'function localDomain()',
  'function localMessageTransmitter()',
  'function usdc()',
]);
const SENT_TOPIC = eventTopic('MessageSent(bytes)');
const DEPOSITED_TOPIC = eventTopic('DepositedToRemote(address,uint256,address,bytes32,uint32,bytes32,uint256,bytes)');

/** Opens a pool on the chain of the first endpoint that answers. The pool never uses one that is on another chain. */
export async function openPool(name: string, urls: string[]): Promise<RpcPool> {
  const http = new HttpClient({ timeoutMs: TIMEOUT_MS, maxReplyBytes: 65_536 });
  const problems: string[] = [];
  try {
    for (const [index, url] of urls.entries()) {
      try {
        const endpoint = new RpcEndpoint(`RPC endpoint ${index + 1}`, url, http);
        const chainId = await endpoint.call('eth_chainId', [], count);
        return new RpcPool({ chainId, urls, name, timeoutMs: TIMEOUT_MS, intervalMs: 1000 }, SILENT_LOG);
      } catch (error) {
        problems.push(messageOf(error));
      }
    }
    throw new Stop(`No node of ${name} answers: ${problems.join('; ')}.`);
  } finally {
    await http.close();
  }
}

/** Reads a chain for the selftest, which takes nothing about it from the service. */
export class WitnessedChain implements Chain {
  readonly chainId: number;

  constructor(private readonly rpc: RpcPool) {
    this.chainId = rpc.chainId;
  }

  head(): Promise<number> {
    return this.rpc.call('eth_blockNumber', [], count);
  }

  async finalized(): Promise<number | null> {
    return (await unlessRefused(this.block('finalized')))?.number ?? null;
  }

  async blockHash(number: number): Promise<Hex | null> {
    return (await this.block(toQuantity(number)))?.hash ?? null;
  }

  async canSimulate(): Promise<boolean> {
    return (await new Rehearser(this.rpc).run({ to: ZERO_ADDRESS, data: '0x' })) !== null;
  }

  async hasCode(address: Address): Promise<boolean> {
    return (await codeAt(this.rpc, address)) !== '0x';
  }

  async domainOf(contract: Address): Promise<number | null> {
    const transmitter = await this.word(contract, 'localMessageTransmitter');
    const domain = await this.word((transmitter && wordToAddress(transmitter)) ?? contract, 'localDomain');
    return domain === null ? null : Number(domain);
  }

  async usdcOf(router: Address | null): Promise<Address | null> {
    const word = router && (await this.word(router, 'usdc'));
    return word && wordToAddress(word);
  }

  balance(token: Address, account: Address, block?: number): Promise<bigint> {
    return this.amount(token, 'balanceOf', [account], block);
  }

  allowance(token: Address, owner: Address, spender: Address): Promise<bigint> {
    return this.amount(token, 'allowance', [owner, spender]);
  }

  async receipt(txHash: Hex): Promise<Receipt | null> {
    const found = await this.rpc.call('eth_getTransactionReceipt', [txHash], receipt.nullable());
    if (found && found.transactionHash !== txHash) throw new Unavailable("It gave another transaction's receipt");
    // A node with flashblocks gives a receipt before there is a block, with a block hash of zero.
    return found && /[^0x]/.test(found.blockHash) ? found : null;
  }

  async otherTransfers(token: Address, { blockHash, transactionHash }: Receipt): Promise<Log[]> {
    const filter = { blockHash, address: token, topics: [TRANSFER_TOPIC] };
    const logs = await this.rpc.call('eth_getLogs', [filter], z.array(log.extend({ transactionHash: bytes })));
    return logs.filter((found) => found.transactionHash !== transactionHash);
  }

  messagesIn({ logs }: Receipt): Hex[] {
    return logs.flatMap(({ topics, data }) => (topics[0] === SENT_TOPIC ? (bytesAt(data, 0) ?? []) : []));
  }

  settlementIn({ logs, status }: Receipt, target: SettlementTarget): Settlement | null {
    const { route, transmitter, nonce } = target;
    const delivery = logs.find(
      ({ address, topics }) => address === transmitter && topics[0] === RECEIVED_TOPIC && topics[2] === nonce,
    );
    if (status !== 1 || !delivery) return null;
    const minted = moved(logs, target.usdc, ZERO_ADDRESS, target.mintRecipient);
    if (route.kind === 'xreserve' && route.contract) {
      const { outcome, received } = classifyOutcome(routerEvents(logs, route.contract, transmitter), nonce);
      return { outcome, minted, received, deposit: depositIn(logs, route.contract) };
    }
    const body = bytesAt(delivery.data, 2);
    const ranWrapper = route.contract !== null && delivery.topics[1] === addressToWord(route.contract);
    return { outcome: ranWrapper ? 'executed' : 'minted', minted, received: body && netAmountOf(body), deposit: null };
  }

  private block(tag: string) {
    return this.rpc.call('eth_getBlockByNumber', [tag, false], blockHeader.nullable());
  }

  private word(address: Address, getter: string, args: unknown[] = [], block?: number): Promise<Hex | null> {
    return readWord(this.rpc, { address, abi: GETTERS }, getter, args, block);
  }

  private async amount(token: Address, getter: string, args: unknown[], block?: number): Promise<bigint> {
    const word = await this.word(token, getter, args, block);
    if (word === null) throw new Unavailable(`${getter} of ${token} on chain ${this.chainId} gave no number`);
    return BigInt(word);
  }
}

function depositIn(logs: Log[], router: Address): Settlement['deposit'] {
  const found = logs.find(({ topics }) => topics[0] === DEPOSITED_TOPIC && topics[2] === addressToWord(router));
  const remoteRecipient = found?.topics[3];
  if (!found || !remoteRecipient || wordCount(found.data) < 2) return null;
  return { value: readUint(found.data, 0), remoteDomain: Number(readUint(found.data, 32)), remoteRecipient };
}
