import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { spawnService } from '#dist/sandbox/service.js';
import { peakMemory } from '../relay/stage.js';
import { expectCount, expectIds } from './check-rows.js';
import { stopwatch } from './cpu.js';
import { logged } from './stage.js';

/** Runs `work` on a new service and database, from the moment that it follows the chain. Settings are the defaults. */
export function following(stage, chain, rpc, work) {
  return stage.withDatabase(async (db, keep) => {
    const entry = { chainId: chain.chainId, rpc, startBlock: 0, hyperlane: chain.contracts.config };
    const file = join(stage.folder, 'xrelay.yaml');
    await writeFile(file, stringify({ chains: { bench: entry } }));
    const env = { CONFIG_FILE: file, DATABASE_URL: db.url };
    const service = keep(await spawnService(env), (part) => part.stop());
    await logged(service, 'following from block');
    return work(service, db);
  });
}

export function xrelayBackfill(stage, chain, node, { ids, logs }) {
  return following(stage, chain, [node.url], async (service, db) => {
    const stop = stopwatch({ indexer: service.pid, PostgreSQL: stage.postgresPid, node: node.pid });
    await logged(service, 'history is filled');
    const run = { ...stop(), memory: await peakMemory(service.pid) };

    const idsIn = (source) => expectIds(db, `SELECT '0x' || encode(msg_id, 'hex') AS id FROM ${source}`, ids);
    await idsIn('message_view WHERE num_payments = 1 AND origin_block_hash IS NOT NULL AND origin_tx_gas_used > 0');
    for (const table of ['dispatch', 'gas_payment', 'merkle_insertion']) await idsIn(`hyperlane_raw.${table}`);
    await expectCount(db, 'hyperlane_raw.dispatch_tx_log', logs);
    return run;
  });
}
