import { Journal, Stop } from '../../application/cctp/selftest/journal.js';
import type { SelftestPorts } from '../../application/cctp/selftest/ports.js';
import { runSelftest } from '../../application/cctp/selftest/selftest.js';
import { messageOf } from '../../application/errors.js';
import { readEnvironment } from '../../infrastructure/config/environment.js';
import { proxySecrets, readProxies } from '../../infrastructure/config/proxies.js';
import { useProxies } from '../../infrastructure/http-client.js';
import { HttpService } from '../../infrastructure/selftest/http-service.js';
import { HttpIrisWitness } from '../../infrastructure/selftest/iris-witness.js';
import { KeyWallet } from '../../infrastructure/selftest/key-wallet.js';
import { buildWithSdk } from '../../infrastructure/selftest/sdk-builder.js';
import { SelftestSettings } from '../../infrastructure/selftest/settings.js';
import { openPool, WitnessedChain } from '../../infrastructure/selftest/witnessed-chain.js';
import { systemClock } from '../../infrastructure/system-clock.js';
import { redactor } from '../../infrastructure/telemetry/logger.js';
import type { SelftestOptions } from '../../interfaces/cli/selftest/command.js';
import { EXIT_CODES, formatReport } from '../../interfaces/cli/selftest/printout.js';

/** Progress goes to stderr, so that stdout holds only the report. */
export async function selftest(options: SelftestOptions): Promise<number> {
  const secrets: string[] = [];
  // A node or the service may also quote a URL that we were never given, such as its own upstream's.
  const redact = (text: string) => redactor(secrets)(text.replace(/\b(https?|wss?):\/\/[^\s"]+/gi, '[redacted]'));
  const journal = new Journal(systemClock, redact, console.error);
  const run = async () => runSelftest(portsFor(options, journal, secrets), options);
  const ending = await Promise.race([
    run().then(
      () => undefined,
      (error: unknown) => ({ kind: 'stopped' as const, reason: messageOf(error) }),
    ),
    interruption(options.timeout).then((reason) => ({ kind: 'cut short' as const, reason })),
  ]);
  const report = journal.close(ending);
  console.log(options.json ? JSON.stringify(report, null, 2) : formatReport(report));
  return EXIT_CODES[report.verdict];
}

function interruption(seconds: number): Promise<string> {
  return new Promise((resolve) => {
    setTimeout(() => resolve(`It timed out after ${seconds} seconds.`), seconds * 1000);
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve('It was interrupted.'));
  });
}

function portsFor(options: SelftestOptions, journal: Journal, secrets: string[]): SelftestPorts {
  const environment = readEnvironment(process.env);
  const proxies = readProxies(environment);
  useProxies(proxies);
  secrets.push(...proxySecrets(proxies));
  const settings = new SelftestSettings(environment, secrets, options.url);
  const { privateKey } = settings;
  // A key and a hash look alike, and a hash is sent to the node.
  if (privateKey && options.resume === privateKey) throw new Stop("--resume takes the burn's hash, and not the key.");
  return {
    clock: systemClock,
    journal,
    service: new HttpService(settings.serviceUrl, settings.apiKey, (text) => journal.surprise('service', text)),
    build: buildWithSdk,
    async openSource() {
      const { urls, domain } = settings.source(options.from);
      const rpc = await openPool('the source', urls);
      return { chain: new WitnessedChain(rpc), wallet: privateKey ? new KeyWallet(rpc, privateKey) : null, domain };
    },
    openDestination: async (candidates) =>
      new WitnessedChain(await openPool('the destination', settings.destinationUrls(candidates))),
    openIris: (chainId) => new HttpIrisWitness(settings.irisUrl(chainId), (text) => journal.surprise('Iris', text)),
  };
}
