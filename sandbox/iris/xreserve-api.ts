import { AbiCoder, dataLength, keccak256, solidityPacked } from 'ethers';
import type { Anvil } from '../anvil.js';
import { Attester } from '../attesters.js';
import { xReserve } from '../contracts.js';
import type { RpcLog } from '../rpc.js';
import type { IrisOverride } from './iris.js';
import { type IrisReply, type IrisRequest, type IrisServer, serve } from './server.js';

const REQUESTS_PER_SECOND = 5;
const MAGIC = '0x5a2e0acd';
const SIGNER = new Attester('xReserve');

/** Circle's API for xReserve, on loopback. Like the real one, it attests a deposit only once its block is final. */
export class XReserveApi {
  /** Every request so far, and how many of them were over Circle's rate. */
  readonly requests: IrisRequest[] = [];
  refused = 0;
  /** While this is set, no deposit is attested. */
  pending = false;
  override: IrisOverride | undefined;

  private server!: IrisServer;

  private constructor(private readonly ethereum: Anvil) {}

  static async start(ethereum: Anvil, port = 0): Promise<XReserveApi> {
    const api = new XReserveApi(ethereum);
    api.server = await serve(port, (request) => api.answer(request));
    return api;
  }

  get url(): string {
    return this.server.url;
  }

  /** Gives the attestations of a transaction's deposits, in the order of its logs. */
  async attestationsOf(txHash: string) {
    const receipt = await this.ethereum.receipt(txHash);
    const final = await this.ethereum.rpc<{ number: string }>('eth_getBlockByNumber', 'finalized', false);
    if (!receipt || this.pending || Number(receipt.blockNumber) > Number(final.number)) return [];
    const topic = xReserve.abi.getEvent('DepositedToRemote')?.topicHash;
    return receipt.logs
      .filter(({ address, topics }) => address === xReserve.address.toLowerCase() && topics[0] === topic)
      .map(attestDeposit);
  }

  stop(): Promise<void> {
    return this.server.stop();
  }

  private async answer(request: IrisRequest): Promise<IrisReply> {
    this.requests.push(request);
    if (request.at - (this.requests.at(-1 - REQUESTS_PER_SECOND)?.at ?? 0) < 1000) {
      this.refused += 1;
      return { status: 429, body: { message: 'Too many requests' } };
    }
    const overridden = await this.override?.(request);
    if (overridden) return overridden;
    if (request.path !== '/v1/attestations' || !request.txHash)
      return { status: 400, body: { message: 'Bad request' } };
    // Circle promises no order, and does not say whether an unattested deposit gets a 404 or an empty list.
    const attestations = (await this.attestationsOf(request.txHash)).reverse();
    const isNotFound = attestations.length === 0 && this.requests.length % 2 === 0;
    return isNotFound ? { status: 404, body: { message: 'Not found' } } : { status: 200, body: { attestations } };
  }
}

function attestDeposit({ topics, data, transactionHash, logIndex }: RpcLog) {
  const coder = AbiCoder.defaultAbiCoder();
  const [, localToken, depositor, remoteRecipient] = topics;
  const fields = coder.decode(['uint256', 'uint32', 'bytes32', 'uint256', 'bytes'], data).toArray();
  const [amount, remoteDomain, remoteToken, maxFee, hookData] = fields as [bigint, bigint, string, bigint, string];
  const nonce = keccak256(coder.encode(['uint32', 'bytes32', 'uint256'], [0, transactionHash, logIndex]));
  const payload = solidityPacked(
    [
      'bytes4',
      'uint32',
      'uint256',
      'uint32',
      'bytes32',
      'bytes32',
      'bytes32',
      'bytes32',
      'uint256',
      'bytes32',
      'uint32',
      'bytes',
    ],
    [
      MAGIC,
      1,
      amount,
      remoteDomain,
      remoteToken,
      remoteRecipient,
      localToken,
      depositor,
      maxFee,
      nonce,
      dataLength(hookData),
      hookData,
    ],
  );
  const messageHash = keccak256(payload);
  return {
    remoteDomain: Number(remoteDomain),
    payload,
    messageHash,
    attestation: `0x${SIGNER.sign(BigInt(messageHash))}`,
  };
}
