import { CONTRACTS, REMOTE_DOMAIN, ROUTERS, type RouterVariant, SOURCE } from '../addresses.js';
import { Stage } from '../demo/stage.js';
import { print } from '../demo/terminal.js';
import { DEVELOPERS, fundDevelopers } from './accounts.js';
import { startControl } from './control.js';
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
const CHAIN_IDS = { ethereum: 31337, source: 31338 };

/** Stays up until a signal, as the backend of a front end in development. Resolves to the exit code. */
export async function runBackend(options: BackendOptions): Promise<number> {
  const stage = new Stage();
  try {
    await checkPorts(options);
    const { summary, processes } = await start(stage, options);
    print(options.json ? JSON.stringify(summary) : describe(summary));
    const deaths = Object.entries(processes).map(([name, { exited }]) => exited.then(() => name));
    const dead = await Promise.race([stage.interrupted, ...deaths]);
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
  const chain = { blockTime, slotsInEpoch: 8, args: ['--prune-history', '1000'] };
  const world = await stage.startWorld({
    router,
    ethereum: { ...chain, chainId: CHAIN_IDS.ethereum, port: options.ethereumPort },
    source: { ...chain, chainId: CHAIN_IDS.source, port: options.sourcePort },
    irisPort: options.irisPort,
  });
  const source = await world.source();
  await fundDevelopers(source, world.ethereum);

  const switches = new Switches(world);
  await switches.set({ attestationSeconds: slowAttestation, fallback, hold });
  const control = stage.keep(await startControl(switches, options.controlPort));
  const service = await stage.startService({
    ...world.env(),
    CHAIN_ID: String(CHAIN_IDS.ethereum),
    API_PORT: options.port === 0 ? undefined : String(options.port),
    // Every tab and test on this machine has the same address.
    API_RATE_LIMIT_PER_SECOND: '0',
    RELAY_FEE: router === 'relay-fee' ? '100000' : '0',
  });

  const { usdc, sourceUsdc, tokenMessenger, xReserve } = CONTRACTS;
  const summary: Summary = {
    apiUrl: service.url,
    irisUrl: world.iris.url,
    switchesUrl: control.url,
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
    remoteDomain: REMOTE_DOMAIN,
    accounts: DEVELOPERS,
    switches: switches.state,
  };
  return { summary, processes: { 'The service': service, Ethereum: world.ethereum, 'The source chain': source } };
}
