import type { EntityManager } from 'typeorm';
import type { MoneyBook, MoneyEntry, Period } from '../../application/money-book.js';
import type { Hex } from '../../domain/hex.js';
import { TransferEntity } from './cctp/entities.js';
import { EntityTable } from './entity-table.js';
import { rows, toDate } from './sql.js';

const PAGE = 1000;

type Row = Omit<MoneyEntry, 'at' | 'gasPaid' | 'transfer'> & {
  at: Date;
  key: string;
  gasPaid: string;
  transferId: Hex | null;
};

/** With $1 and $2 the time and key of the last row read, and $3 the period's end. */
const ENTRIES = `
  (SELECT s.created_at AS at, k.key, s.chain_id::float8 AS "chainId", s.pool, s.address AS wallet, s.nonce::float8,
     s.tx_hash AS "txHash", s.stage = 'final' AS final, s.receipt->>'cost' AS "gasPaid",
     s.receipt->>'revertData' AS "revertData",
     CASE WHEN s.pool = 'cctp' THEN split_part(s.intent_key, ':', 2) END AS "transferId",
     CASE WHEN s.intent_key IS NULL THEN 'gap_fill'
       WHEN EXISTS (SELECT FROM sender_attempt a WHERE a.hash = s.tx_hash AND a.kind = 'noop') THEN 'cancel'
       WHEN (s.receipt->'success')::boolean THEN 'relay' ELSE 'revert' END AS kind
   FROM sender_slot s, LATERAL (SELECT concat(s.chain_id, s.address, lpad(s.nonce::text, 20, '0')) AS key) k
   WHERE s.receipt IS NOT NULL AND s.created_at >= $1 AND s.created_at < $3 AND (s.created_at, k.key) > ($1, $2)
   ORDER BY 1, 2 LIMIT ${PAGE})
  UNION ALL
  (SELECT confirmed_at, id, chain_id, NULL, NULL, NULL, eth_tx_hash, finalized, '0', NULL, id,
     CASE WHEN tries = 0 AND submitted_at IS NOT NULL THEN 'imported' ELSE 'settled_by_other' END
   FROM cctp_transfer WHERE outcome = 'operator_routed' AND intent_key IS NULL
     AND confirmed_at >= $1 AND confirmed_at < $3 AND (confirmed_at, id) > ($1, $2)
   ORDER BY 1, 2 LIMIT ${PAGE})
  ORDER BY 1, 2 LIMIT ${PAGE}`;

export class PgMoneyBook implements MoneyBook {
  constructor(private readonly db: EntityManager) {}

  async *entries({ from, to }: Period): AsyncIterable<MoneyEntry[]> {
    for (let last: Pick<Row, 'at' | 'key'> | undefined = { at: new Date(from), key: '' }; last;) {
      const page: Row[] = await rows(this.db, ENTRIES, [last.at, last.key, toDate(to)]);
      const transfers = await new EntityTable(this.db, TransferEntity).select(
        'SELECT * FROM cctp_transfer WHERE id = ANY($1)',
        [page.map(({ transferId }) => transferId)],
      );
      const byId = new Map<Hex | null, MoneyEntry['transfer']>(transfers.map((transfer) => [transfer.id, transfer]));
      yield page.map((row) => ({
        ...row,
        at: row.at.getTime(),
        gasPaid: BigInt(row.gasPaid),
        transfer: byId.get(row.transferId) ?? null,
      }));
      last = page.at(PAGE - 1);
    }
  }
}
