import type { EntityManager } from 'typeorm';
import type { InteropEventStore } from '../../../application/interop/ports.js';
import type { Reorg } from '../../../domain/chain/cursor.js';
import type { Address, Hex } from '../../../domain/hex.js';
import type { EventOf, InteropEvent } from '../../../domain/interop/events.js';
import type { Obligations, TankAccount } from '../../../domain/interop/tank.js';
import { batch, rows } from '../sql.js';

/**
 * Sums what a provider still owes. $1 is the tank's chain, $2 the provider, $3 the block at which the balance was
 * read, and $4 the time before which a receipt has expired.
 * Anyone can make a receipt that names any provider, so only one that could be claimed counts.
 */
const OBLIGATIONS = `
  SELECT coalesce(sum(r.amount), 0) AS unclaimed, count(*)::integer AS receipts,
    coalesce(sum(jsonb_array_length(r.event->'nested')), 0)::integer AS "nestedMessages", (
      SELECT coalesce(sum((funding->>'amount')::numeric), 0) FROM interop_message
      WHERE funding IS NOT NULL AND NOT has_receipt AND funding->>'provider' = $2 AND (funding->>'chainId')::bigint = $1
        AND (intent IS NOT NULL OR (relay->'ours')::boolean)
    ) AS "inFlight"
  FROM interop_event r
  WHERE r.provider = $2 AND r.kind = 'receipt' AND r.block_time > $4 AND (r.event->>'providerChainId')::numeric = $1
    AND NOT EXISTS (SELECT FROM interop_event c
      WHERE c.message_hash = r.message_hash AND c.kind = 'claimed' AND c.chain_id = $1 AND c.block_number <= $3 OFFSET 0)
    AND (EXISTS (SELECT FROM interop_refund WHERE id = r.message_hash OFFSET 0) OR EXISTS (SELECT FROM interop_event a
      WHERE a.message_hash = r.message_hash AND a.kind = 'authorized' AND a.chain_id = $1 AND a.provider = $2 OFFSET 0))`;

export class PgInteropEventStore implements InteropEventStore {
  constructor(private readonly db: EntityManager) {}

  async add(events: { position: number; event: InteropEvent }[]): Promise<void> {
    const sql = `INSERT INTO interop_event
       SELECT (event#>'{place,chainId}')::bigint, (event#>'{place,blockNumber}')::bigint, event#>>'{place,txHash}', position,
         CASE event->>'kind' WHEN 'authorized' THEN event->>'messageHash' ELSE '' END, event->>'kind',
         (event#>'{place,time}')::bigint, event->>'messageHash', event->>'provider', (event->>'amount')::numeric, event
       FROM jsonb_to_recordset($1) AS r (position integer, event jsonb) ON CONFLICT DO NOTHING`;
    await this.db.query(sql, [batch(events)]);
  }

  async orphan({ id, chainId, fromBlock }: Reorg): Promise<InteropEvent[]> {
    const sql = `WITH gone AS (DELETE FROM interop_event WHERE chain_id = $2 AND block_number >= $3 RETURNING event)
       INSERT INTO interop_orphaned_event SELECT $1, event FROM gone RETURNING event`;
    const moved = await rows<{ event: InteropEvent }>(this.db, sql, [id, chainId, fromBlock]);
    return moved.map(({ event }) => event);
  }

  async firstBlockOfNewest(chainId: number, count: number): Promise<number | null> {
    const sql = `SELECT block_number::float8 AS block FROM interop_event WHERE chain_id = $1
       ORDER BY block_number DESC LIMIT 1 OFFSET $2`;
    return (await rows<{ block: number }>(this.db, sql, [chainId, count - 1]))[0]?.block ?? null;
  }

  async about(messageHashes: Hex[]): Promise<Map<Hex, InteropEvent[]>> {
    const sql =
      'SELECT message_hash AS hash, jsonb_agg(event) AS events FROM interop_event WHERE message_hash = ANY($1) GROUP BY 1';
    const found = await rows<{ hash: Hex; events: InteropEvent[] }>(this.db, sql, [messageHashes]);
    return new Map(found.map(({ hash, events }) => [hash, events]));
  }

  async relays(hash: Hex): Promise<EventOf<'relayed'>[]> {
    const sql = `SELECT event FROM interop_event WHERE kind = 'relayed' AND (message_hash = $1 OR tx_hash = $1) ORDER BY position`;
    return (await rows<{ event: EventOf<'relayed'> }>(this.db, sql, [hash])).map(({ event }) => event);
  }

  async obligations(
    { chainId, provider, blockNumber, time }: TankAccount,
    expirySeconds: number,
  ): Promise<Obligations> {
    const values = [chainId, provider, blockNumber, time - expirySeconds];
    const [row] = await rows<Record<keyof Obligations, string>>(this.db, OBLIGATIONS, values);
    const sum = (name: keyof Obligations) => BigInt(row?.[name] ?? 0);
    const counts = { receipts: Number(sum('receipts')), nestedMessages: Number(sum('nestedMessages')) };
    return { unclaimed: sum('unclaimed'), inFlight: sum('inFlight'), ...counts };
  }

  async dripsFor(chainId: number, wallets: Address[]): Promise<string[]> {
    const sql = `SELECT event->>'name' AS name FROM interop_event WHERE kind = 'drip' AND chain_id = $1 AND event->'names' ?| $2`;
    const found = await rows<{ name: Hex }>(this.db, sql, [chainId, wallets]);
    return found.map(({ name }) => Buffer.from(name.slice(2), 'hex').toString()).filter((name) => !name.includes('\0'));
  }
}
