import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { messageOf, Misconfigured } from '../application/errors.js';
import { loadConfig, type Config } from '../infrastructure/config/config.js';
import { ConfigError } from '../infrastructure/config/config-error.js';
import { readEnvironment, type Environment } from '../infrastructure/config/environment.js';
import { createLogger } from '../infrastructure/telemetry/logger.js';
import { startTracing } from '../infrastructure/telemetry/start-tracing.js';
import { listenForOperations } from '../interfaces/http/operations.js';
import { Readiness } from '../interfaces/http/probes.controller.js';
import { Loops } from '../interfaces/jobs/loops.js';
import { VERSION } from '../interfaces/version.js';
import { createApplication } from './application.js';
import { Platform } from './platform.js';

/** For each step of the drain. Cutting one short is as safe as SIGKILL, which is safe. */
const DRAIN_STEP_MS = 3000;

/** Runs until a signal, and resolves to the exit code. */
export async function serve(): Promise<number> {
  let environment: Environment;
  let config: Config;
  try {
    environment = readEnvironment(process.env);
    config = loadConfig(environment);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    console.error(error.message);
    return 1;
  }

  // On a machine with much memory V8 lets the heap grow to four times what is live. This bounds it for little CPU.
  setFlagsFromString('--heap-growing-percent=50');
  const log = await createLogger(config.logLevel, config.secrets);
  // Node's own report would print the error's properties, which can hold a query's parameters.
  process.on('uncaughtException', (error) => {
    log.fatal(`Fatal error: ${error instanceof Error ? (error.stack ?? error.message) : String(error)}`);
    process.exit(1);
  });
  const stop = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stop.abort());
  const signalled = once(stop.signal, 'abort').then(() => 0);
  for (const warning of config.warnings) log.warn(warning);

  const tracing = await startTracing(environment, VERSION);
  let platform: Platform | undefined;
  try {
    const started = Platform.open(config, log).then((opened) =>
      start((platform = opened), tracing !== null, stop.signal),
    );
    const lost = started.then(async () => {
      await platform?.lost;
      log.fatal('The private PostgreSQL has stopped');
      return 1;
    });
    const exitCode = await Promise.race([signalled, lost]);
    log.info('Shutting down...');
    // A start can take long, with a migration or an import. Each is one transaction, so it is safe to leave.
    const app = await briefly(started);
    if (app) await drain(app);
    return exitCode;
  } catch (error) {
    log.fatal(messageOf(error));
    return 1;
  } finally {
    await briefly(Promise.all([platform?.close(), tracing?.stop()]));
  }
}

async function start(platform: Platform, traced: boolean, stop: AbortSignal): Promise<NestFastifyApplication> {
  const { host, port, opsPort } = platform.config.api;
  const app = await createApplication(platform, { traced });
  if (stop.aborted) return app;
  platform.database.startServing();
  await app.listen(port, host).catch((error: unknown) => {
    throw new Misconfigured(`Cannot listen on API_HOST and API_PORT: ${messageOf(error)}`);
  });
  if (opsPort !== null) {
    await listenForOperations(app.getHttpAdapter().getInstance(), host, opsPort).catch((error: unknown) => {
      throw new Misconfigured(`Cannot listen on OPS_PORT: ${messageOf(error)}`);
    });
    platform.log.info(`Operations listening on port ${opsPort}`);
  }
  platform.log.info(`HTTP API listening on port ${(app.getHttpServer().address() as AddressInfo).port}`);
  app.get(Loops).start();
  platform.log.info('XReserve Relay Indexer started');
  return app;
}

/** It never waits for mining: whoever starts next finds the signed bytes. */
async function drain(app: NestFastifyApplication): Promise<void> {
  app.get(Readiness).draining = true;
  const loopsStopped = app.get(Loops).stop();
  await briefly(loopsStopped);
  // This also aborts the calls of a pass that is still waiting for a node, which then releases its lease.
  await briefly(Promise.all([app.close(), loopsStopped]));
}

function briefly<Result>(step: Promise<Result>): Promise<Result | undefined> {
  return Promise.race([step, sleep(DRAIN_STEP_MS, undefined)]);
}
