import type { RouterDecoder } from '../../domain/cctp/follow-report.js';
import type { RouterVariant } from '../../domain/cctp/forward-params.js';
import type { RouterEvent } from '../../domain/cctp/outcome.js';
import type { Attested, Transfer } from '../../domain/cctp/transfer.js';
import type { Hex } from '../../domain/hex.js';
import type { Call } from '../../domain/sending/intent.js';

export type Simulation = { ok: true; gas: bigint } | { ok: false; reason: string | null };

export interface SettlementSearch {
  headNumber: number;
  /** Null if the transfer is not settled. No hash: it is, but the node cannot say where. */
  found: { txHash: Hex | null; blockNumber: number; events: RouterEvent[]; final: boolean } | null;
}

/** The XReserveRouter and the contracts behind it. What asks the chain throws Unavailable when it cannot. */
export interface Router extends RouterDecoder {
  /** Throws Misconfigured if the address holds no router. */
  variant(): Promise<RouterVariant>;
  relayCall(variant: RouterVariant, bytes: Attested, relayFee: bigint): Call;
  simulate(call: Call): Promise<Simulation>;
  /** Calls the transmitter as the router, which shows the reason that the router hides. Null if it would pass. */
  askTransmitter(bytes: Attested): Promise<{ reason: string | null } | null>;
  findSettlement(transfer: Pick<Transfer, 'id' | 'nonce'> & Attested): Promise<SettlementSearch>;
  isSettled(transfer: Pick<Transfer, 'id'> & Attested): Promise<boolean>;
  /** True when the router does not name its xReserve, which then cannot be asked. */
  isRemoteDomainRegistered(remoteDomain: number): Promise<boolean>;
  isTransmitterPaused(): Promise<boolean>;
  /** Globally, or for this remote domain. */
  isXReservePaused(remoteDomain: number): Promise<boolean>;
}
