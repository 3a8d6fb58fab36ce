import { stringify } from 'csv-stringify/sync';
import { iso } from '../../application/listing.js';
import { hasSettled, type MoneyEntry, usdcOf } from '../../application/money-book.js';
import { decimal } from '../../domain/bigint.js';
import { gasTokenOf } from '../../domain/cctp/chains.js';
import { referenceFor } from '../../domain/cctp/client.js';
import { parseBurn } from '../../domain/cctp/message.js';
import { viewOf } from '../../domain/cctp/transfer.js';
import { checksummed, type Hex, readableWord } from '../../domain/hex.js';
import { POOL_PAYS } from '../../domain/sending/intent.js';

type ReasonOf = (revertData: Hex | null) => string | null;

/** A row counts for the client that paid, or else for the first that admitted it. A later post changes no row. */
function clientOf({ payer, transfer }: MoneyEntry): string | null {
  const [first = POOL_PAYS] = transfer?.payers ?? [];
  return payer ?? (first === POOL_PAYS ? null : first);
}

const COLUMNS: Record<string, (entry: MoneyEntry, reasonOf: ReasonOf) => string | number | null | undefined> = {
  time: ({ at }) => iso(at),
  kind: ({ kind }) => kind,
  chain_id: ({ chainId }) => chainId,
  pool: ({ pool }) => pool,
  wallet: ({ wallet }) => wallet && checksummed(wallet),
  nonce: ({ nonce }) => nonce,
  tx_hash: ({ txHash }) => txHash,
  final: ({ final }) => String(final),
  gas_paid_eth: ({ gasPaid, chainId }) => decimal(gasTokenOf(chainId) === 'ETH' ? gasPaid : 0n, 18),
  fee_earned_usdc: (entry) => decimal(usdcOf(entry).feeEarned, 6),
  operator_routed_usdc: (entry) => decimal(usdcOf(entry).operatorRouted, 6),
  outcome: ({ kind, transfer }) => (transfer && hasSettled(kind) ? viewOf(transfer).outcome : null),
  source_domain: ({ transfer }) => transfer?.sourceDomain,
  burn_tx_hash: ({ transfer }) => transfer?.burnTxHash,
  sender: ({ transfer }) => transfer && readableWord(parseBurn(transfer.message).messageSender),
  revert_reason: ({ revertData }, reasonOf) => reasonOf(revertData),
  route: ({ transfer }) => transfer?.route,
  gas_paid: ({ gasPaid }) => decimal(gasPaid, 18),
  gas_token: ({ chainId }) => gasTokenOf(chainId),
  volume_usdc: (entry) => decimal(usdcOf(entry).volume, 6),
  client: clientOf,
  reference: (entry) => clientOf(entry) && referenceFor(entry.claims, clientOf(entry)),
  budget: ({ payer, wallet }) => wallet && (payer === null ? 'chain' : 'client'),
};

export async function* csvReport(pages: AsyncIterable<MoneyEntry[]>, reasonOf: ReasonOf): AsyncIterable<string> {
  yield stringify([Object.keys(COLUMNS)]);
  for await (const page of pages) {
    const records = page.map((entry) => Object.values(COLUMNS).map((cell) => cell(entry, reasonOf)));
    // A cell with a semicolon is quoted too, because the spreadsheets of many locales would start a new cell there.
    yield stringify(records, { escape_formulas: true, quoted_match: ';' });
  }
}
