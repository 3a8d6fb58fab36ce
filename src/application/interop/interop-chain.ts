import type { Address, Hex } from '../../domain/hex.js';
import type { Place } from '../../domain/interop/events.js';
import type { InteropMessage, Provider } from '../../domain/interop/message.js';
import type { RelayQuote, TankAccount } from '../../domain/interop/tank.js';
import type { Call } from '../../domain/sending/intent.js';

export interface ChainMoment {
  blockNumber: number;
  /** In seconds. */
  time: number;
  baseFee: bigint;
}

export type TankSimulation = { ok: true; gas: bigint; quote: RelayQuote } | { ok: false; revertData: Hex | null };

/** One chain's messenger, tank and Drippie. What asks the chain throws Unavailable when it cannot. */
export interface InteropChain {
  readonly chainId: number;
  readonly gasTank: Address | null;
  readonly drippie: Address | null;
  moment(): Promise<ChainMoment>;
  isExecuted(messageHash: Hex): Promise<boolean>;

  /** Through the tank if there is a provider, and else straight to the messenger. */
  relayCall(message: Pick<InteropMessage, 'emission' | 'payload'>, payer: Provider | null): Call;
  simulateTankRelay(call: Call, at: ChainMoment): Promise<TankSimulation>;
  account(provider: Address, at: ChainMoment): Promise<TankAccount>;
  isAuthorized(provider: Address, messageHash: Hex, at: ChainMoment): Promise<boolean>;
  claimCall(receipt: { place: Place; payload: Hex }): Call;

  isDripDue(name: string): Promise<boolean>;
  dripCall(name: string): Call;
  drippieBalance(): Promise<bigint>;
}
