import type { z } from 'zod';
import { Stop } from '../../application/cctp/selftest/journal.js';
import type { RouteChain } from '../../application/cctp/selftest/ports.js';
import { ETHEREUM_DOMAIN, KNOWN_CHAINS } from '../../domain/cctp/chains.js';
import { networkOf } from '../../domain/cctp/selftest/networks.js';
import type { Hex } from '../../domain/hex.js';
import { httpUrlsOf } from '../config/chain-config.js';
import { type Environment, readValue } from '../config/environment.js';
import { readConfigFile } from '../config/read-config-file.js';
import * as is from '../config/value-types.js';
import { secretsInUrl } from '../telemetry/logger.js';

const IRIS_URLS = { mainnet: 'https://iris-api.circle.com', testnet: 'https://iris-api-sandbox.circle.com' };

/** Providers put a chain's name in the URL. It is no secret, and the report needs it. */
const CHAIN_NAMES = [...KNOWN_CHAINS.values()].map(({ name }) => name.toLowerCase());

/** Reads the selftest's variables, and `xrelay.yaml` only for an endpoint that they do not give. */
export class SelftestSettings {
  readonly apiKey: string | undefined;
  readonly privateKey: Hex | undefined;
  readonly serviceUrl: string;

  /** Each secret is added to `secrets` as it is read, which is before anything can quote it. */
  constructor(
    private readonly environment: Environment,
    private readonly secrets: string[],
    urlOption: string | undefined,
  ) {
    this.privateKey = this.single('SELFTEST_PRIVATE_KEY', is.privateKeys);
    this.apiKey = this.single('SELFTEST_API_KEY', is.apiKeys);
    secrets.push(this.privateKey?.slice(2) ?? '', this.apiKey ?? '', JSON.stringify(this.apiKey ?? '').slice(1, -1));
    const url =
      urlOption === undefined ? this.read('SELFTEST_URL', is.httpUrl) : parsed('--url', is.httpUrl, urlOption);
    if (url === undefined) throw new Stop("Give the service's address with --url, or in SELFTEST_URL.");
    this.serviceUrl = url;
    this.hidden([url]);
  }

  source(from: string | undefined): { urls: string[]; domain: number | null } {
    const urls = this.read('SELFTEST_SOURCE_RPC_URL', is.httpUrls);
    if (from === undefined) {
      if (urls) return { urls: this.hidden(urls), domain: null };
      throw new Stop('Set SELFTEST_SOURCE_RPC_URL, or name a chain of xrelay.yaml with --from.');
    }
    if (urls) throw new Stop('--from and SELFTEST_SOURCE_RPC_URL both name the source: use one.');
    const { chains } = readConfigFile(this.environment);
    const entry = Object.hasOwn(chains, from) ? chains[from] : undefined;
    if (!entry) throw new Stop(`No xrelay.yaml here has a chain named ${from}.`);
    return { urls: this.hidden(httpUrlsOf(entry)), domain: entry.cctp?.domain ?? null };
  }

  destinationUrls(candidates: RouteChain[]): string[] {
    const given = this.read('SELFTEST_DESTINATION_RPC_URL', is.httpUrls);
    if (given) return this.hidden(given);
    const [target, another] = candidates;
    if (!target || another) throw new Stop(`Choose with --to: ${candidates.map(({ name }) => name).join(', ')}.`);
    const entry = Object.values(readConfigFile(this.environment).chains).find((one) => one.chainId === target.chainId);
    const ethereum = target.domain === ETHEREUM_DOMAIN ? this.read('ETHEREUM_RPC_URL', is.httpUrls) : undefined;
    const urls = ethereum ?? (entry && httpUrlsOf(entry));
    if (!urls) throw new Stop(`Set SELFTEST_DESTINATION_RPC_URL to a node of ${target.name}.`);
    return this.hidden(urls);
  }

  irisUrl(sourceChainId: number): string {
    const [given, network] = [this.read('IRIS_API_URL', is.httpUrl), networkOf(sourceChainId)];
    if (given !== undefined) return this.hidden([given])[0] ?? given;
    if (network === 'mainnet' || network === 'testnet') return IRIS_URLS[network];
    throw new Stop(`Set IRIS_API_URL, since Circle's Iris is not known to watch chain ${sourceChainId}.`);
  }

  private hidden(urls: string[]): string[] {
    const parts = urls.flatMap((url) => [...secretsInUrl(url), new URL(url).host]);
    this.secrets.push(...parts.filter((part) => !CHAIN_NAMES.includes(part.toLowerCase())));
    return urls;
  }

  private read<Value>(name: string, schema: z.ZodType<Value>): Value | undefined {
    const text = readValue(this.environment, name, true);
    return text === undefined ? undefined : parsed(name, schema, text);
  }

  private single<Value>(name: string, schema: z.ZodType<Value[]>): Value | undefined {
    const [value, another] = this.read(name, schema) ?? [];
    if (another !== undefined) throw new Stop(`${name}: expected only one key`);
    return value;
  }
}

/** The error never quotes the text, which may be a secret. */
function parsed<Value>(name: string, schema: z.ZodType<Value>, text: string): Value {
  const { data, error } = schema.safeParse(text);
  if (error) throw new Stop(`${name}: ${error.issues[0]?.message.replace(/, or several.*/, '') ?? 'invalid'}`);
  return data;
}
