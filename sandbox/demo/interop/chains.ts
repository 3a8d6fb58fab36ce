import { parseEther, type Result, toQuantity } from 'ethers';
import { ACCOUNTS } from '../../addresses.js';
import { type Anvil, startAnvil } from '../../anvil.js';
import { type Call, StandIn } from '../../contracts.js';
import type { RpcLog } from '../../rpc.js';
import type { Stage } from '../stage.js';

const inbox = new StandIn('InteropInbox', '0x4200000000000000000000000000000000000022');
export const messenger = new StandIn('InteropMessenger', '0x4200000000000000000000000000000000000023');
export const tank = new StandIn('GasTank', '0x0000000000000000000000000000000000007001');
export const drippie = new StandIn('Drippie', '0x0000000000000000000000000000000000007002');
export const target = new StandIn('InteropTarget', '0x0000000000000000000000000000000000007003');

export interface Emitted {
  txHash: string;
  args: Result;
}

/** An anvil with the stand-ins, on which the Drippie and `wallets` have 10 ETH each. */
export class InteropChain {
  private constructor(
    readonly name: string,
    readonly chainId: number,
    readonly anvil: Anvil,
  ) {}

  static async start(stage: Stage, name: string, chainId: number, wallets: string[]): Promise<InteropChain> {
    const anvil = stage.keep(await startAnvil({ chainId }));
    for (const { address, artifact } of [inbox, messenger, tank, drippie, target])
      await anvil.rpc('anvil_setCode', address, artifact.code);
    for (const address of [drippie.address, ...wallets]) await anvil.setBalance(address, parseEther('10'));
    await anvil.mine();
    return new InteropChain(name, chainId, anvil);
  }

  /** Its entry in xrelay.yaml. */
  get config() {
    const { chainId, anvil } = this;
    return { chainId, rpc: anvil.url, startBlock: 0, interop: { gasTank: tank.address, drippie: drippie.address } };
  }

  /** As the user. Resolves to the transaction's hash. */
  async transact(call: Call, wei = 0n): Promise<string> {
    return (await this.anvil.transact({ from: ACCOUNTS.user, value: toQuantity(wei), ...call })).transactionHash;
  }

  /** The hash of the first message that this chain sent, or zero. */
  firstMessage(): Promise<string> {
    return this.anvil.rpc<string>('eth_call', messenger.call('sentMessages', 0), 'latest');
  }

  async balanceOf(address: string): Promise<bigint> {
    return BigInt(await this.anvil.rpc<string>('eth_getBalance', address, 'latest'));
  }

  /** A contract's events of one name, with these first indexed values. */
  async events({ address, abi }: StandIn, name: string, ...indexed: string[]): Promise<Emitted[]> {
    const topics = abi.encodeFilterTopics(name, indexed);
    const logs = await this.anvil.rpc<RpcLog[]>('eth_getLogs', { address, topics, fromBlock: '0x0' });
    return logs.map((log) => ({ txHash: log.transactionHash, args: abi.decodeEventLog(name, log.data, log.topics) }));
  }
}
