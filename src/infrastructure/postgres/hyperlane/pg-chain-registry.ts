import type { EntityManager } from 'typeorm';
import type { Row } from '../../../application/hyperlane/index-reader.js';
import { batch, rows } from '../sql.js';
import type { IndexedChain } from './raw-rows.js';

export type DescribedChain = IndexedChain & { nativeToken: string; testnet: boolean };

/**
 * Writes the chains' rows of `domain`. A chain that has left the configuration keeps its row, as its messages name it.
 * A row moves to another chain id only if a node has confirmed the new id, nothing is indexed under the old one, and the
 * row has the chain's name or the chain's newest dispatch has the row's domain. So a mistyped id or domain changes
 * nothing, and one that was stored at a first start can still be corrected.
 */
export async function registerDomains(db: EntityManager, chains: DescribedChain[]): Promise<void> {
  const sql = `INSERT INTO hyperlane.domain AS d (id, name, native_token, chain_id, is_test_net)
     SELECT hyperlane.signed(domain), name, "nativeToken", "chainId", testnet
     FROM jsonb_to_recordset($1) AS r (domain bigint, name text, "nativeToken" text, "chainId" bigint, testnet boolean)
     ORDER BY 1
     ON CONFLICT (id) DO UPDATE SET (name, native_token, chain_id, is_test_net, time_updated)
       = (excluded.name, excluded.native_token, excluded.chain_id, excluded.is_test_net, excluded.time_updated)
     WHERE (d.name, d.native_token, d.chain_id, d.is_test_net)
         IS DISTINCT FROM (excluded.name, excluded.native_token, excluded.chain_id, excluded.is_test_net)
       AND (d.chain_id = excluded.chain_id
         OR EXISTS (SELECT FROM chain_cursor WHERE chain_id = excluded.chain_id)
           AND NOT EXISTS (SELECT FROM hyperlane_raw.block WHERE chain_id = d.chain_id)
           AND (d.name = excluded.name OR d.id = (SELECT hyperlane.signed(origin_domain) FROM hyperlane_raw.dispatch
             WHERE chain_id = excluded.chain_id ORDER BY block_number DESC LIMIT 1)))`;
  const fields = ({ domain, name, nativeToken, chainId, testnet }: DescribedChain) => ({
    domain,
    name,
    nativeToken,
    chainId,
    testnet,
  });
  await db.query(sql, [batch(chains.map(fields))]);
}

/** Says which other chain holds this chain's row of `domain`, or gives null if none does. */
export async function domainConflict(db: EntityManager, { domain, chainId }: IndexedChain): Promise<string | null> {
  const sql = 'SELECT name, chain_id FROM hyperlane.domain WHERE id = hyperlane.signed($1) AND chain_id <> $2';
  const [row] = await rows<{ name: string; chain_id: string }>(db, sql, [domain, chainId]);
  return row ? `domain ${domain} is stored as ${row.name} with chain id ${row.chain_id}, not ${chainId}` : null;
}

/** Copies the scraper's domains, but not the `configured` ones, so that every message's chains have names and ids. */
export async function copyDomains(db: EntityManager, domains: Row[], configured: number[]): Promise<void> {
  const columns = ['name', 'native_token', 'chain_id', 'is_test_net', 'is_deprecated', 'time_updated'];
  const of = (table: string) => columns.map((column) => `${table}.${column}`).join();
  const sql = `INSERT INTO hyperlane.domain AS d
     SELECT * FROM jsonb_populate_recordset(NULL::hyperlane.domain, $1) WHERE id <> ALL($2) ORDER BY id
     ON CONFLICT (id) DO UPDATE SET (${columns.join()}) = (${of('excluded')})
     WHERE (${of('d')}) IS DISTINCT FROM (${of('excluded')})`;
  await db.query(sql, [batch(domains), configured]);
}

/** Records which of the follower's streams the index needs and from which block, for `chain_head`'s watermark. */
export async function registerStreams(
  db: EntityManager,
  chainId: number,
  startBlock: number | null,
  streams: string[],
) {
  const sql = `INSERT INTO hyperlane_raw.indexed_chain VALUES ($1, $2, $3)
     ON CONFLICT (chain_id) DO UPDATE SET (start_block, streams) = ($2, $3)`;
  await db.query(sql, [chainId, startBlock, streams]);
}
