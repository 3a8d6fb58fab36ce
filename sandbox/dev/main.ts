import { CANTON_PARTY, CHAINS, CONTRACTS, REMOTE_DOMAIN, ROUTERS, type RouterVariant, SOURCE } from '../addresses.js';
import { ROUTES } from '../demo/cctp/routes.js';
import { Stage } from '../demo/stage.js';
import { print } from '../demo/terminal.js';
import { XReserveApi } from '../iris/xreserve-api.js';
import { DEVELOPERS, fundDevelopers } from './accounts.js';
import { startControl } from './control.js';
import { CLIENT, honouredVariables } from './credentials.js';
import { checkPorts, type Ports } from './ports.js';
import { describe, type Summary } from './summary.js';
import { Switches } from './switches.js';

export interface BackendOptions extends Ports {
  router: RouterVariant;
  blockTime: number;
  slowAttestation?: number;
  fallback?: boolean;
  hold?: boolean;
  json?: boolean;
}

/**
 * Development ids, unlike the rest of the sandbox. A real wallet signs here, and the contracts are at Circle's real
 * addresses: with a real chain's id, an approval or a burn could be replayed on that chain.
 */
const CHAIN_IDS = { ethereum: 31337, source: 31338, arbitrum: 31339 };

/** A block is final after two epochs. That is soon enough to wait for, and leaves time for a reorg. */
const SLOTS_IN_EPOCH = 4;

/** Stays up until a signal, for a front end or a backend in development. Resolves to the exit code. */
export async function runBackend(options: BackendOptions): Promise<number> {
  const stage = new Stage();
  try {
    await checkPorts(options);
    const { summary, processes, watching } = await start(stage, options);
    print(options.json ? JSON.stringify(summary) : describe(summary));
    const deaths = Object.entries(processes).map(([name, { exited }]) => exited.then(() => name));
    const dead = await Promise.race([stage.interrupted, ...deaths, watching.then(() => 'The service')]);
    if (dead) throw new Error(`${dead} has stopped.`);
    return 0;
  } catch (error) {
    if (stage.signal.aborted) return 0;
    console.error(stage.explain(error));
    return 1;
  } finally {
    await stage.close();
  }
}

async function start(stage: Stage, options: BackendOptions) {
  const { router, blockTime, slowAttestation = 1, fallback = false, hold = false } = options;
  // Unpruned, anvil would write every old state to disk for as long as this runs.
  const chain = { blockTime, slotsInEpoch: SLOTS_IN_EPOCH, args: ['--prune-history', '1000'] };
  const world = await stage.startWorld({
    router,
    ethereum: { ...chain, chainId: CHAIN_IDS.ethereum, port: options.ethereumPort },
    source: { ...chain, chainId: CHAIN_IDS.source, port: options.sourcePort },
    irisPort: options.irisPort,
  });
  const [source, { anvil: arbitrum }] = await Promise.all([
    world.source(),
    world.chain('arbitrum', { ...chain, chainId: CHAIN_IDS.arbitrum, port: options.arbitrumPort }),
  ]);
  const destinations = new Map([
    [CHAIN_IDS.ethereum, world.ethereum],
    [CHAIN_IDS.arbitrum, arbitrum],
  ]);
  await fundDevelopers(source, [...destinations.values()]);
  for (const aleoStacksOrCardano of [10_002, 10_003, 10_004]) await world.admin.registerDomain(aleoStacksOrCardano);

  const switches = new Switches(world, destinations);
  await switches.set({ attestationSeconds: slowAttestation, fallback, hold });
  const control = stage.keep(await startControl(switches, options.controlPort));
  const xReserveApi = stage.keep(await XReserveApi.start(world.ethereum));
  const honoured = honouredVariables(process.env);
  const env = {
    ...honoured,
    ...world.env(),
    XRESERVE_API_URL: xReserveApi.url,
    CHAIN_ID: String(CHAIN_IDS.ethereum),
    API_PORT: options.port === 0 ? undefined : String(options.port),
    // Every tab and test on this machine has the same address.
    API_RATE_LIMIT_PER_SECOND: '0',
    // The fallback switch should show its effect at once.
    FALLBACK_HOLD_MS: '0',
    RELAY_FEE: router === 'relay-fee' ? '100000' : '0',
  };
  const service = await stage.startService(env, configFor(arbitrum.url));

  const { usdc, sourceUsdc, tokenMessenger, xReserve } = CONTRACTS;
  const summary: Summary = {
    apiUrl: service.url,
    irisUrl: world.iris.url,
    xReserveApiUrl: xReserveApi.url,
    switchesUrl: control.url,
    client: CLIENT,
    hasWebhook: 'WEBHOOK_URL' in honoured || 'WEBHOOK_URL_FILE' in honoured,
    consoleUrl: 'ADMIN_TOKEN' in honoured || 'ADMIN_TOKEN_FILE' in honoured ? `${service.url}/console` : null,
    finalityBlocks: 2 * SLOTS_IN_EPOCH,
    source: { rpcUrl: source.url, chainId: CHAIN_IDS.source, domain: SOURCE.domain, usdc: sourceUsdc, tokenMessenger },
    ethereum: {
      rpcUrl: world.ethereum.url,
      chainId: CHAIN_IDS.ethereum,
      usdc,
      router: ROUTERS[router],
      routerVariant: router,
      xReserve,
      transmitter: CONTRACTS.transmitter,
    },
    arbitrum: {
      rpcUrl: arbitrum.url,
      chainId: CHAIN_IDS.arbitrum,
      domain: CHAINS.arbitrum.domain,
      usdc: CHAINS.arbitrum.usdc,
      transmitter: CONTRACTS.transmitter,
      vault: CONTRACTS.vault,
    },
    remoteDomain: REMOTE_DOMAIN,
    recipient: CANTON_PARTY,
    accounts: DEVELOPERS,
    switches: switches.state,
  };
  const chains = { Ethereum: world.ethereum, Arbitrum: arbitrum, 'The source chain': source };
  return { summary, processes: { 'The service': service, ...chains }, watching: switches.watch(service) };
}

/** Gives the service's xrelay.yaml. The built-in table lacks a development id, so the entry names its domain and USDC. */
function configFor(arbitrumUrl: string): object {
  const { domain, usdc } = CHAINS.arbitrum;
  const arbitrum = { chainId: CHAIN_IDS.arbitrum, rpc: arbitrumUrl, cctp: { domain, usdc, discover: false } };
  return { chains: { arbitrum }, cctp: { routes: ROUTES }, clients: { [CLIENT.name]: { keys: CLIENT.key } } };
}
