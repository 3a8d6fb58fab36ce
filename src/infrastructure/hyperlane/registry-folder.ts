import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { readAddress, ZERO_ADDRESS } from '../../domain/hex.js';
import type { Registry, RegistryEntry } from '../../domain/hyperlane/registry.js';
import { printable } from '../../domain/text.js';

/** A clone of the registry has the first folder, and its npm package has the second. */
const CHAINS_FOLDERS = ['chains', 'dist/chains'];
const CHAIN_NAME = /^\w[\w-]{0,63}$/;

const anyChain = z.object({ protocol: z.string() });

const evmChain = z.object({
  chainId: z.int().positive(),
  domainId: z.uint32(),
  isTestnet: z.boolean().default(false),
  deployer: z.object({ name: z.string() }).optional(),
  availability: z.object({ status: z.string() }).optional(),
  nativeToken: z.object({ symbol: z.string() }).optional(),
  index: z.object({ from: z.int().optional() }).optional(),
  blocks: z
    .object({ estimateBlockTime: z.number().optional(), reorgPeriod: z.union([z.int(), z.string()]).optional() })
    .optional(),
});

/** The registry writes the zero address for a contract that is not deployed. */
const contract = z
  .string()
  .transform((address) => (address === ZERO_ADDRESS ? undefined : address))
  .refine((address) => address === undefined || readAddress(address) !== undefined)
  .optional();
const contracts = z.object({ mailbox: contract, interchainGasPaymaster: contract, merkleTreeHook: contract });

/** Reads a clone of Hyperlane's registry, or its npm package. One chain's bad file does not spoil the others. */
export function readRegistryFolder(folder: string): Registry {
  const chains = CHAINS_FOLDERS.map((path) => join(folder, path)).find((path) => existsSync(path));
  if (!chains)
    throw new Error(`${printable(folder)} is not a registry: it has no ${CHAINS_FOLDERS.join(' or ')} folder`);
  const names = readdirSync(chains).filter((name) => CHAIN_NAME.test(name));
  const entries = new Map(names.sort().map((name) => [name, readEntry(join(chains, name))]));
  return { source: `the registry at ${printable(folder)}`, entries };
}

class BadFile extends Error {}

function readEntry(folder: string): RegistryEntry {
  try {
    const metadata = readData(folder, 'metadata', 'core');
    const { protocol } = check(anyChain, metadata, 'metadata');
    if (protocol !== 'ethereum') return { kind: 'unusable', why: `not an EVM chain (${printable(protocol)})` };
    // The failsafe schema keeps an unquoted address as text, where the core one would make a number of it.
    const { mailbox, ...hooks } = check(contracts, readData(folder, 'addresses', 'failsafe'), 'addresses');
    if (!mailbox) return { kind: 'unusable', why: 'the registry has no mailbox for it' };

    const chain = check(evmChain, metadata, 'metadata');
    const from = chain.index?.from;
    return {
      kind: 'deployment',
      chainId: chain.chainId,
      domain: chain.domainId,
      testnet: chain.isTestnet,
      deployer: chain.deployer?.name,
      disabled: chain.availability?.status === 'disabled',
      nativeToken: chain.nativeToken?.symbol,
      // A negative number counts back from the head, and so does not say where the history starts.
      firstBlock: from !== undefined && from >= 0 ? from : undefined,
      blockSeconds: chain.blocks?.estimateBlockTime,
      reorgPeriod: chain.blocks?.reorgPeriod,
      mailbox,
      ...hooks,
    };
  } catch (error) {
    if (error instanceof BadFile) return { kind: 'unreadable', why: error.message };
    throw error;
  }
}

/** Reads `<file>.json`, or else `<file>.yaml`. If there is neither, the result is an empty mapping. */
function readData(folder: string, file: string, schema: 'core' | 'failsafe'): unknown {
  const name = [`${file}.json`, `${file}.yaml`].find((each) => existsSync(join(folder, each)));
  if (!name) return {};
  try {
    const text = readFileSync(join(folder, name), 'utf8');
    return name.endsWith('.json') ? JSON.parse(text) : parse(text, { schema, logLevel: 'error' });
  } catch {
    // The parser's message is dropped because it quotes the file, whose RPC URLs may hold keys.
    throw new BadFile(`the registry's ${name} cannot be read`);
  }
}

function check<Value>(schema: z.ZodType<Value>, data: unknown, file: string): Value {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const keys = result.error.issues.map(({ path }) => path.join('.') || 'content');
  throw new BadFile(`the registry's ${file} file has no valid ${keys.join(' or ')}`);
}
