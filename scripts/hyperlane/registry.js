import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { packed } from '../packed.js';

export const REGISTRY = '@hyperlane-xyz/registry@26.1.0';

/** The registry writes the zero address for a contract that is not deployed. */
const deployed = (address) => (/^0x0+$/.test(address) ? undefined : address);

const readJson = async (path) => JSON.parse(await readFile(path, 'utf8'));
const orNothing = (error) => (['ENOENT', 'ENOTDIR'].includes(error.code) ? undefined : Promise.reject(error));

/** The named chains. Throws with a line for each that cannot be indexed. */
export async function readChains(names) {
  const folder = join(await packed(REGISTRY), 'dist/chains');
  const listed = await readdir(folder);
  const read = (name, file) => listed.includes(name) && readJson(join(folder, name, file)).catch(orNothing);
  const [chains, problems] = [[], []];
  for (const name of new Set(names)) {
    const [metadata, addresses] = [await read(name, 'metadata.json'), await read(name, 'addresses.json')];
    const twin = metadata && chains.find(({ chainId }) => chainId === metadata.chainId);
    if (!metadata) problems.push(`${name}: no such chain in ${REGISTRY}`);
    else if (metadata.protocol !== 'ethereum') problems.push(`${name}: not an EVM chain (${metadata.protocol})`);
    else if (!deployed(addresses?.mailbox)) problems.push(`${name}: the registry has no mailbox for it`);
    else if (twin) problems.push(`${name}: ${twin.name} has the same chain id`);
    else chains.push(chainOf(name, metadata, addresses));
  }
  if (problems.length > 0) throw new Error(problems.join('\n'));
  return chains;
}

function chainOf(name, { chainId, domainId, blocks = {}, index, nativeToken, isTestnet, availability }, addresses) {
  return {
    name,
    chainId,
    disabled: availability?.status === 'disabled',
    // A shell takes no name that starts with a digit.
    rpcVariable: `${name.toUpperCase().replace(/^\d/, '_$&')}_RPC`,
    startBlock: index?.from ?? 0,
    // Any tag, or no word at all, gets the most careful choice.
    // Many periods are 0, at which any reorg would halt the chain. A greater depth delays nothing.
    finality: typeof blocks.reorgPeriod === 'number' ? Math.max(blocks.reorgPeriod, 128) : 'finalized',
    pollIntervalMs: Math.min(2000, Math.max(200, Math.round((blocks.estimateBlockTime ?? 4) * 250))),
    hyperlane: {
      domain: domainId,
      mailbox: addresses.mailbox,
      interchainGasPaymaster: deployed(addresses.interchainGasPaymaster),
      merkleTreeHook: deployed(addresses.merkleTreeHook),
      nativeToken: nativeToken?.symbol,
      testnet: isTestnet ?? false,
    },
  };
}
