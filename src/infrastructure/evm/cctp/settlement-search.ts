import { z } from 'zod';
import { Unavailable } from '../../../application/errors.js';
import { addressToWord, type Address, type Hex } from '../../../domain/hex.js';
import { RpcRefusal } from '../rpc-error.js';
import type { RpcPool } from '../rpc-pool.js';
import { bytes, toQuantity } from '../rpc-schemas.js';
import { RECEIVED_TOPIC, RECOVERED_TOPIC } from './router-abi.js';

const FIRST_WINDOW = 128;
const MAX_WINDOWS = 32;

const foundLogs = z.array(z.object({ transactionHash: bytes }));

/**
 * The transaction in which the router settled a nonce, or null if the node will not say.
 * It searches back from the head in windows that grow until the provider refuses one.
 */
export async function findSettlingTransaction(
  rpc: RpcPool,
  contracts: { router: Address; transmitter: Address },
  nonce: Hex,
  headNumber: number,
): Promise<Hex | null> {
  const filters = [
    // With another caller, this event is only the mint.
    { address: contracts.transmitter, topics: [RECEIVED_TOPIC, addressToWord(contracts.router), nonce] },
    { address: contracts.router, topics: [RECOVERED_TOPIC, nonce] },
  ];
  let to = headNumber;
  let size = FIRST_WINDOW;
  let growth = 4;
  for (let window = 0; window < MAX_WINDOWS && to >= 0 && size >= 1; window++) {
    const from = Math.max(0, to - size + 1);
    try {
      for (const filter of filters) {
        const range = { fromBlock: toQuantity(from), toBlock: toQuantity(to) };
        const [log] = await rpc.call('eth_getLogs', [{ ...filter, ...range }], foundLogs);
        if (log) return log.transactionHash;
      }
      to = from - 1;
      size *= growth;
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      // A timeout on a large window is a refusal too. On a small one, asking again would only hang again.
      if (!(error instanceof RpcRefusal) && size <= FIRST_WINDOW) return null;
      size = Math.floor(size / 4);
      growth = 1;
    }
  }
  return null;
}
