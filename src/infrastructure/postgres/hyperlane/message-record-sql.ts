import { RELATIONS } from '../../../application/hyperlane/relations.js';
import { epochMs } from '../sql.js';
import { selectList } from './select-sql.js';

const COLUMNS = selectList('message_view', Object.keys(RELATIONS.message_view));

const rowOf = (source: string, where: string) =>
  `(SELECT to_json(found) FROM (SELECT ${COLUMNS} FROM ${source} v WHERE ${where}) found)`;
/** Read back as a row, because JSON.parse would round the snapshot's own numbers. */
const snapshot = (state: string) =>
  rowOf(`jsonb_populate_record(NULL::hyperlane.message_view, ${state})`, `${state} IS NOT NULL`);

/** With $1 the message's id. One statement, so that its three parts agree even during a reorg. */
export const MESSAGE_RECORD = `
  SELECT ${rowOf('hyperlane.message_view', 'v.msg_id = $1')} AS current,
    (SELECT coalesce(json_agg(entry ORDER BY "occurredAt", status = 'delivered', "blockNumber", "logIndex", "indexedAt"), '[]')
     FROM (
       SELECT status, chain_id AS "chainId", block_number AS "blockNumber", '0x' || encode(block_hash, 'hex') AS "blockHash",
         '0x' || encode(tx_hash, 'hex') AS "txHash", log_index AS "logIndex", ${epochMs('occurred_at')} AS "occurredAt",
         ${epochMs('indexed_at')} AS "indexedAt", reorg_event_id::text AS "reorgId", ${epochMs('orphaned_at')} AS "orphanedAt"
       FROM hyperlane.message_status_history WHERE msg_id = $1) entry) AS history,
    (SELECT coalesce(json_agg(reorg ORDER BY id::bigint), '[]')
     FROM (
       SELECT r.id::text, r.chain_id AS "chainId", ${epochMs('r.detected_at')} AS "detectedAt", r.unwind_from_block AS "fromBlock",
         r.depth, ${snapshot('a.before_state')} AS before, ${snapshot('a.after_state')} AS after
       FROM hyperlane_raw.reorg_affected_message a JOIN hyperlane_raw.reorg_event r ON r.id = a.reorg_event_id
       WHERE a.msg_id = $1) reorg) AS reorgs`;
