import type { EntityManager } from 'typeorm';
import { batch } from '../sql.js';

interface Domain {
  domain: number;
  name: string;
  chainId: number;
  nativeToken: string;
  testnet: boolean;
}

/** A chain that has left the configuration keeps its row, as its messages still name it. */
export async function registerDomains(db: EntityManager, domains: Domain[]): Promise<void> {
  await db.query(
    `INSERT INTO hyperlane.domain AS d (id, name, native_token, chain_id, is_test_net)
     SELECT hyperlane.signed(domain), name, "nativeToken", "chainId", testnet
     FROM jsonb_to_recordset($1) AS r (domain bigint, name text, "nativeToken" text, "chainId" bigint, testnet boolean)
     ORDER BY 1
     ON CONFLICT (id) DO UPDATE SET (name, native_token, chain_id, is_test_net, time_updated)
       = (excluded.name, excluded.native_token, excluded.chain_id, excluded.is_test_net, excluded.time_updated)
     WHERE (d.name, d.native_token, d.chain_id, d.is_test_net)
       IS DISTINCT FROM (excluded.name, excluded.native_token, excluded.chain_id, excluded.is_test_net)`,
    [batch(domains)],
  );
}
