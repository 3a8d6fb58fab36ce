import { stringify } from 'csv-stringify/sync';
import { iso } from '../../application/iso.js';
import { hasSettled, usdcOf, type MoneyEntry } from '../../application/money-book.js';
import { decimal } from '../../domain/bigint.js';
import { parseBurn } from '../../domain/cctp/message.js';
import { checksummed, readableWord, type Hex } from '../../domain/hex.js';

type ReasonOf = (revertData: Hex | null) => string | null;

const COLUMNS: Record<string, (entry: MoneyEntry, reasonOf: ReasonOf) => string | number | null | undefined> = {
  time: ({ at }) => iso(at),
  kind: ({ kind }) => kind,
  chain_id: ({ chainId }) => chainId,
  pool: ({ pool }) => pool,
  wallet: ({ wallet }) => wallet && checksummed(wallet),
  nonce: ({ nonce }) => nonce,
  tx_hash: ({ txHash }) => txHash,
  final: ({ final }) => String(final),
  gas_paid_eth: ({ gasPaid }) => decimal(gasPaid, 18),
  fee_earned_usdc: (entry) => decimal(usdcOf(entry).feeEarned, 6),
  operator_routed_usdc: (entry) => decimal(usdcOf(entry).operatorRouted, 6),
  outcome: ({ kind, transfer }) => (hasSettled(kind) ? transfer?.outcome : null),
  source_domain: ({ transfer }) => transfer?.sourceDomain,
  burn_tx_hash: ({ transfer }) => transfer?.burnTxHash,
  sender: ({ transfer }) => transfer && readableWord(parseBurn(transfer.message).messageSender),
  revert_reason: ({ revertData }, reasonOf) => reasonOf(revertData),
};

export async function* csvReport(pages: AsyncIterable<MoneyEntry[]>, reasonOf: ReasonOf): AsyncIterable<string> {
  yield stringify([Object.keys(COLUMNS)]);
  for await (const page of pages) {
    const records = page.map((entry) => Object.values(COLUMNS).map((cell) => cell(entry, reasonOf)));
    // Quoted at a semicolon too, where many locales' spreadsheets would start a new cell.
    yield stringify(records, { escape_formulas: true, quoted_match: ';' });
  }
}
