import type { EntityManager } from 'typeorm';
import type { EventStore } from '../../../application/interop/stores.js';
import type { Address, Hex } from '../../../domain/hex.js';
import type { InteropEvent } from '../../../domain/interop/events.js';
import { EXPIRY_SECONDS } from '../../../domain/interop/protocol.js';
import type { Obligations, TankAccount } from '../../../domain/interop/tank.js';
import { batch, rows } from '../sql.js';

/**
 * With $1 the tank's chain, $2 the provider, $3 the block at which its balance was read and $4 the oldest live time.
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

export class PgEventStore implements EventStore {
  constructor(private readonly db: EntityManager) {}

  async add(events: { position: number; event: InteropEvent }[]): Promise<void> {
    await this.db.query(
      `INSERT INTO interop_event
       SELECT (event#>'{place,chainId}')::bigint, (event#>'{place,blockNumber}')::bigint, event#>>'{place,txHash}', position,
         CASE event->>'kind' WHEN 'authorized' THEN event->>'messageHash' ELSE '' END, event->>'kind',
         (event#>'{place,time}')::bigint, event->>'messageHash', event->>'provider', (event->>'amount')::numeric, event
       FROM jsonb_to_recordset($1) AS r (position integer, event jsonb) ON CONFLICT DO NOTHING`,
      [batch(events)],
    );
  }

  async orphan({
    id,
    chainId,
    fromBlock,
  }: {
    id: string;
    chainId: number;
    fromBlock: number;
  }): Promise<InteropEvent[]> {
    const moved = await rows<{ event: InteropEvent }>(
      this.db,
      `WITH gone AS (DELETE FROM interop_event WHERE chain_id = $2 AND block_number >= $3 RETURNING event)
       INSERT INTO interop_orphaned_event SELECT $1, event FROM gone RETURNING event`,
      [id, chainId, fromBlock],
    );
    return moved.map(({ event }) => event);
  }

  async about(messageHashes: Hex[]): Promise<Map<Hex, InteropEvent[]>> {
    const found = await rows<{ hash: Hex; events: InteropEvent[] }>(
      this.db,
      'SELECT message_hash AS hash, jsonb_agg(event) AS events FROM interop_event WHERE message_hash = ANY($1) GROUP BY 1',
      [messageHashes],
    );
    return new Map(found.map(({ hash, events }) => [hash, events]));
  }

  async obligations({ chainId, provider, blockNumber, time }: TankAccount): Promise<Obligations> {
    const values = [chainId, provider, blockNumber, time - EXPIRY_SECONDS];
    const [row] = await rows<{ unclaimed: string; receipts: number; nestedMessages: number; inFlight: string }>(
      this.db,
      OBLIGATIONS,
      values,
    );
    return {
      unclaimed: BigInt(row?.unclaimed ?? 0),
      receipts: row?.receipts ?? 0,
      nestedMessages: row?.nestedMessages ?? 0,
      inFlight: BigInt(row?.inFlight ?? 0),
    };
  }

  async dripsFor(chainId: number, wallets: Address[]): Promise<string[]> {
    const found = await rows<{ name: Hex }>(
      this.db,
      `SELECT event->>'name' AS name FROM interop_event WHERE kind = 'drip' AND chain_id = $1 AND event->'names' ?| $2`,
      [chainId, wallets],
    );
    return found.map(({ name }) => Buffer.from(name.slice(2), 'hex').toString()).filter((name) => !name.includes('\0'));
  }
}
