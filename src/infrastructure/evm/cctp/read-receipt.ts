import type { ReceiptReader } from '../../../application/cctp/receiver.js';
import { netAmountOf } from '../../../domain/cctp/message.js';
import type { Classification } from '../../../domain/cctp/outcomes.js';
import type { Transfer } from '../../../domain/cctp/transfer.js';
import { classifyOutcome, namesNonce } from '../../../domain/cctp/xreserve.js';
import { type Address, addressToWord, bytesAt } from '../../../domain/hex.js';
import type { Log } from '../../../domain/sending/intent.js';
import { revertReason } from '../contracts.js';
import { routerEvents } from './router-abi.js';
import { RECEIVED_TOPIC } from './transmitter.js';

/** Says what a transaction's logs prove of a transfer, or gives null if they prove no settlement. */
export function settlementInLogs(logs: Log[], transfer: Transfer, transmitter: Address | null): Classification | null {
  const { routeKind, contract, nonce } = transfer;
  if (routeKind === 'xreserve') {
    const events = routerEvents(logs, contract, transmitter);
    const classification = classifyOutcome(events, nonce);
    return classification.outcome !== null || namesNonce(events, nonce) ? classification : null;
  }
  const emitter = routeKind === 'mint' ? contract : transmitter;
  const received = logs.find(
    ({ address, topics }) => address === emitter && topics[0] === RECEIVED_TOPIC && topics[2] === nonce,
  );
  if (!received) return null;
  // A stranger who calls the transmitter itself mints to the wrapper's recipient, and the wrapper's action never runs.
  const ranWrapper = routeKind !== 'mint' && received.topics[1] === addressToWord(contract);
  // A receipt does not show a hook's failure, so the last simulation of the hook is believed.
  const hookFails = transfer.fallbackAllowed || transfer.fallbackForeseenAt !== null;
  const outcome = ranWrapper && !hookFails ? 'executed' : 'minted';
  return { outcome, recovered: false, received: mintedBy(received) };
}

/** The log holds the body that was delivered, whose fee differs from ours if the burn was attested twice. */
function mintedBy({ data }: Log): bigint | null {
  const body = bytesAt(data, 2);
  return body && netAmountOf(body);
}

/** `transmitterOf` gives the transmitter on a transfer's chain, if this replica knows it. */
export function receiptReader(transmitterOf: (transfer: Transfer) => Address | null): ReceiptReader {
  return {
    settlementIn({ txHash, blockNumber, final, logs }, transfer) {
      const classification = settlementInLogs(logs, transfer, transmitterOf(transfer));
      return classification && { ...classification, txHash, blockNumber, final };
    },
    revertReason,
  };
}
