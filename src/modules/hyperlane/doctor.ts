import { type Diagnosis, fail, ok } from '../../application/diagnosis.js';
import { messageOf } from '../../application/errors.js';
import { SILENT_LOG } from '../../application/runtime.js';
import type { ChainConfig } from '../../infrastructure/config/chain-config.js';
import { diagnoseContracts, diagnoseDomain } from '../../infrastructure/evm/diagnose-chain.js';
import type { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import type { Database } from '../../infrastructure/postgres/database.js';
import { domainConflict } from '../../infrastructure/postgres/hyperlane/pg-chain-registry.js';
import { openNonceGaps } from '../../infrastructure/postgres/hyperlane/pg-nonce-gaps.js';
import { PgScraper } from '../../infrastructure/postgres/hyperlane/pg-scraper.js';
import type { IndexedChain } from '../../infrastructure/postgres/hyperlane/raw-rows.js';

export async function diagnoseScraper(url: string): Promise<Diagnosis> {
  const subject = "Hyperlane's scraper";
  const scraper = new PgScraper(url, SILENT_LOG);
  try {
    return ok(subject, `its database answers, with ${(await scraper.domains()).length} domains`);
  } catch (error) {
    const cause = messageOf(error instanceof Error ? (error.cause ?? error) : error);
    return fail(subject, cause, 'Check SCRAPER_DATABASE_URL, and that its role may read message_view and domain.');
  } finally {
    await scraper.close();
  }
}

async function diagnoseIndex({ manager }: Database, chain: IndexedChain): Promise<Diagnosis[]> {
  const subject = `Hyperlane index of ${chain.name}`;
  const conflict = await domainConflict(manager, chain);
  const gap = (await openNonceGaps(manager)).find(({ chainId }) => chainId === chain.chainId);
  const reread = `Add an endpoint that has those blocks' receipts, and POST /admin/chains/${chain.chainId}/reread.`;
  return [
    ...(conflict ? [fail(subject, conflict, 'Check chainId and hyperlane.domain.')] : []),
    ...(gap ? [fail(subject, `a dispatch is missing in blocks ${gap.fromBlock} to ${gap.toBlock}`, reread)] : []),
  ];
}

export async function diagnoseIndexedChain(
  { chainId, name, hyperlane }: ChainConfig,
  rpc: RpcPool,
  database: Database | null,
): Promise<Diagnosis[]> {
  if (!hyperlane) return [];
  const { mailbox, interchainGasPaymaster, merkleTreeHook, domain } = hyperlane;
  return [
    ...(await diagnoseContracts(rpc, name, { mailbox, interchainGasPaymaster, merkleTreeHook })),
    ...(await diagnoseDomain(rpc, name, { key: 'hyperlane', contract: mailbox, domain })),
    ...(database ? await diagnoseIndex(database, { chainId, name, domain }) : []),
  ];
}
