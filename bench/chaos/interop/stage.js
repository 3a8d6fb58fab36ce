import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseEther } from 'ethers';
import { sandboxKey } from '#dist/sandbox/addresses.js';
import { startAnvil } from '#dist/sandbox/anvil.js';
import { startFaultProxy } from '#dist/sandbox/fault-proxy/fault-proxy.js';
import { deployInterop, GAS_TANK, TARGET } from '../../../test/support/interop-contracts.js';
import { startDatabase } from '../database.js';
import { Fleet } from '../fleet.js';
import { startMiner } from '../miner.js';
import { REPLICAS, RPC_PLAN, SLOTS_IN_EPOCH } from '../plan.js';
import { PAID_TARGET } from './load.js';
import { dropInvalidBlocks } from './supervisor.js';

const RELAYERS = ['chaos relay 1', 'chaos relay 2', 'chaos relay 3'].map(sandboxKey);
const CLAIMERS = ['chaos claim 1', 'chaos claim 2'].map(sandboxKey);
const WALLETS = [...RELAYERS, ...CLAIMERS];

const keysOf = (wallets) => wallets.map(({ privateKey }) => privateKey);

async function startChain(chainId, onEnd) {
  const anvil = await startAnvil({ chainId, slotsInEpoch: SLOTS_IN_EPOCH, gasLimit: 60_000_000 });
  onEnd(() => anvil.stop());
  for (const { address } of WALLETS) await anvil.setBalance(address, parseEther('100'));
  const contracts = await deployInterop(anvil);
  await anvil.rpc('anvil_setCode', PAID_TARGET, await anvil.rpc('eth_getCode', TARGET, 'latest'));
  await contracts.deposit(parseEther('100'));
  const proxy = await startFaultProxy(anvil.url, { countsOnly: true });
  onEnd(() => proxy.close());
  proxy.setPlan(RPC_PLAN);
  return {
    ...contracts,
    anvil,
    proxy,
    entry: { chainId, rpc: proxy.url, startBlock: 0, interop: { gasTank: GAS_TANK } },
  };
}

/** Starts every part, on loopback. `onEnd` is given what stops each, to be run last first. */
export async function startStage(onEnd) {
  const database = await startDatabase(onEnd);
  const chains = [await startChain(901, onEnd), await startChain(902, onEnd)];
  const anvils = chains.map(({ anvil }) => anvil);
  // In step, so that what a reorg of one chain undoes on the other is no deeper, and never final.
  async function mine() {
    await Promise.all(anvils.map((anvil) => anvil.mine()));
    await dropInvalidBlocks(chains, 1);
  }
  const miner = await startMiner(anvils, mine, onEnd);
  const reorg = ({ chain, depth }) =>
    miner.inTurn(async () => {
      await anvils[chain].reorg(depth);
      await dropInvalidBlocks(chains, depth);
    });

  const CONFIG_FILE = join(database.folder, 'xrelay.yaml');
  const sponsored = chains.map(({ chainId }) => ({ chain: chainId, target: TARGET }));
  const interop = { relayKeys: keysOf(RELAYERS), claimKeys: keysOf(CLAIMERS), sponsored };
  const entries = Object.fromEntries(chains.map(({ chainId, entry }) => [`chain-${chainId}`, entry]));
  await writeFile(CONFIG_FILE, JSON.stringify({ chains: entries, interop }));
  const fleet = new Fleet(REPLICAS, { CONFIG_FILE, DATABASE_URL: database.url });
  onEnd(() => fleet.stop());
  return { database, chains, miner, mine, reorg, wallets: WALLETS, fleet, proxies: chains.map(({ proxy }) => proxy) };
}
