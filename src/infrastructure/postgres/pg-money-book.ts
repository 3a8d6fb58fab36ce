import type { EntityManager } from 'typeorm';
import type { MoneyEntry, Period } from '../../application/money-book.js';
import type { Claim } from '../../domain/cctp/client.js';
import type { Hex } from '../../domain/hex.js';
import { EntityTable } from './bulk-statements.js';
import { TransferEntity } from './cctp/entities.js';
import { fromRow } from './cctp/transfer-row.js';
import { rows, toDate } from './sql.js';

const PAGE = 1000;

type Row = Omit<MoneyEntry, 'at' | 'gasPaid' | 'transfer' | 'claims'> & {
  at: Date;
  key: string;
  gasPaid: string;
  transferId: Hex | null;
};

/** In this query, $1 and $2 are the time and key of the last row read, and $3 is the period's end. */
const ENTRIES = `
  (SELECT s.created_at AS at, k.key, s.chain_id::float8 AS "chainId", s.pool, s.address AS wallet, s.nonce::float8,
     s.tx_hash AS "txHash", s.stage = 'final' AS final, s.receipt->>'cost' AS "gasPaid",
     s.receipt->>'revertData' AS "revertData",
     (SELECT subject_id FROM sender_intent i WHERE i.key = s.intent_key AND subject_kind = 'cctp') AS "transferId",
     CASE WHEN s.intent_key IS NULL THEN 'gap_fill'
       WHEN EXISTS (SELECT FROM sender_attempt a WHERE a.hash = s.tx_hash AND a.kind = 'noop') THEN 'cancel'
       WHEN (s.receipt->'success')::boolean THEN 'relay' ELSE 'revert' END AS kind,
     nullif(s.payer, '') AS payer
   FROM sender_slot s, LATERAL (SELECT concat(s.chain_id, s.address, lpad(s.nonce::text, 20, '0')) AS key) k
   WHERE s.receipt IS NOT NULL AND s.created_at >= $1 AND s.created_at < $3 AND (s.created_at, k.key) > ($1, $2)
   ORDER BY 1, 2 LIMIT ${PAGE})
  UNION ALL
  (SELECT confirmed_at, id, chain_id, NULL, NULL, NULL, eth_tx_hash, finalized, '0', NULL, id,
     CASE WHEN tries = 0 AND submitted_at IS NOT NULL THEN 'imported' ELSE 'settled_by_other' END, NULL
   FROM cctp_transfer WHERE outcome = 'operator_routed' AND intent_key IS NULL
     AND confirmed_at >= $1 AND confirmed_at < $3 AND (confirmed_at, id) > ($1, $2)
   ORDER BY 1, 2 LIMIT ${PAGE})
  ORDER BY 1, 2 LIMIT ${PAGE}`;

const CLAIMS = `SELECT l.transfer_id AS id, jsonb_agg(claim ORDER BY j.id, place) AS claims
  FROM cctp_job_transfer l JOIN cctp_job j ON j.id = l.job_id, jsonb_array_elements(j.claims) WITH ORDINALITY c (claim, place)
  WHERE l.transfer_id = ANY($1) GROUP BY 1`;

export class PgMoneyBook {
  constructor(private readonly db: EntityManager) {}

  /** Gives the entries oldest first, a page at a time. */
  async *entries({ from, to }: Period): AsyncIterable<MoneyEntry[]> {
    for (let last: Pick<Row, 'at' | 'key'> | undefined = { at: new Date(from), key: '' }; last;) {
      const page: Row[] = await rows(this.db, ENTRIES, [last.at, last.key, toDate(to)]);
      const table = new EntityTable(this.db, TransferEntity);
      const ids = page.map(({ transferId }) => transferId);
      const transfers = await table.select('SELECT * FROM cctp_transfer WHERE id = ANY($1)', [ids]);
      const byId = new Map(transfers.map((transfer) => [transfer.id, fromRow(transfer)]));
      const claimed = await rows<{ id: Hex | null; claims: Claim[] }>(this.db, CLAIMS, [ids]);
      const claimsOf = new Map(claimed.map(({ id, claims }) => [id, claims]));
      yield page.map((row) => ({
        ...row,
        claims: claimsOf.get(row.transferId) ?? [],
        at: row.at.getTime(),
        gasPaid: BigInt(row.gasPaid),
        transfer: row.transferId && (byId.get(row.transferId) ?? null),
      }));
      last = page.at(PAGE - 1);
    }
  }
}
