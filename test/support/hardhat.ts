import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Anvil, listeningAddress } from '../../sandbox/anvil.js';
import { supervise } from '../../sandbox/process.js';
import { tempFolder } from './database.js';

const CLI = createRequire(import.meta.url).resolve('hardhat/internal/cli/bootstrap.js');
const CONFIG = fileURLToPath(new URL('hardhat.config.cjs', import.meta.url));

/** Gives the tests anvil's controls on hardhat. The service's own calls do not pass through here. */
class Hardhat extends Anvil {
  override async rpc(method, ...params) {
    if (method === 'eth_getBlockReceipts') {
      const { transactions } = await super.rpc('eth_getBlockByNumber', params[0], false);
      return Promise.all(transactions.map((hash) => this.receipt(hash)));
    }
    return super.rpc(method.replace(/^anvil_/, 'hardhat_'), ...params);
  }

  /** Blocks are mined one by one, because `hardhat_mine` leaves the parent hashes of a long run unlinked. */
  override async mine(blocks = 1) {
    for (let mined = 0; mined < blocks; mined++) await this.rpc('evm_mine');
  }

  override async pendingCount() {
    return Number(await this.rpc('eth_getBlockTransactionCountByNumber', 'pending'));
  }

  async dropPooled() {
    for (const { hash } of await this.rpc('eth_pendingTransactions')) await this.rpc('hardhat_dropTransaction', hash);
  }
}

/** A fresh home holds no consent to telemetry, and with CI set hardhat fetches no banner. It compiles nothing. */
export async function startHardhat(options) {
  const env = {
    HOME: await tempFolder(),
    CI: 'true',
    HARDHAT_DISABLE_TELEMETRY_PROMPT: 'true',
    CHAIN_ID: String(options.chainId),
  };
  const args = [CLI, '--config', CONFIG, 'node', '--hostname', '127.0.0.1', '--port', '0'];
  const running = supervise(process.execPath, args, { env });
  const hardhat = new Hardhat(
    await listeningAddress(running, /server at (http:\/\/127\.0\.0\.1:\d+)\//),
    running,
    options,
  );
  await hardhat.rpc('hardhat_setLoggingEnabled', false);
  return hardhat;
}
