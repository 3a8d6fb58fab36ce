import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

import { messageOf, Misconfigured } from '../application/errors.js';
import { ConfigError } from '../infrastructure/config/config-error.js';
import { type Config, loadConfig } from '../infrastructure/config/config.js';
import { type Environment, readEnvironment } from '../infrastructure/config/environment.js';
import { useProxies } from '../infrastructure/http-client.js';
import { createLogger } from '../infrastructure/telemetry/logger.js';
import { startTracing } from '../infrastructure/telemetry/tracing.js';
import { Readiness } from '../interfaces/http/monitoring.controller.js';
import { listenForOperations } from '../interfaces/http/server.js';
import { Loops } from '../interfaces/jobs/loops.js';
import { VERSION } from '../interfaces/version.js';
import { createApplication } from './application.js';
import { LANE_KEYS, LANES } from './lanes.js';
import { Platform } from './platform.js';

/** Each step of a shutdown may take this long. Cutting one short is safe, because the service survives SIGKILL. */
const DRAIN_STEP_MS = 3000;

/** Runs the service until a signal stops it, and resolves to the exit code. */
export async function serve(): Promise<number> {
  let environment: Environment;
  let config: Config;
  try {
    environment = readEnvironment(process.env);
    config = loadConfig(environment, LANE_KEYS);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    console.error(error.message);
    return 1;
  }

  useProxies(config.proxies);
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
    const started = Platform.open(config, log, LANES).then((opened) =>
      start((platform = opened), tracing !== null, stop.signal),
    );
    const lost = started.then(async () => {
      await platform?.lost;
      log.fatal('The private PostgreSQL has stopped');
      return 1;
    });
    const exitCode = await Promise.race([signalled, lost]);
    log.info({ exitCode }, 'Shutting down...');
    // A migration or an import can make the start slow. Each is one transaction, so a shutdown need not wait for it.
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
    platform.log.info({ port: opsPort }, `Operations listening on port ${opsPort}`);
  }
  const bound = app.getHttpServer().address() as AddressInfo;
  platform.log.info({ port: bound.port }, `HTTP API listening on port ${bound.port}`);
  app.get(Loops).start();
  platform.log.info({ version: VERSION }, 'XReserve Relay Indexer started');
  return app;
}

/** A shutdown never waits for mining, because the next replica finds the signed transactions in the database. */
async function drain(app: NestFastifyApplication): Promise<void> {
  app.get(Readiness).draining = true;
  const loopsStopped = app.get(Loops).stop();
  await briefly(loopsStopped);
  // Closing the application aborts the node calls that a pass still waits for, so its loop can release its lease.
  await briefly(Promise.all([app.close(), loopsStopped]));
}

function briefly<Result>(step: Promise<Result>): Promise<Result | undefined> {
  return Promise.race([step, sleep(DRAIN_STEP_MS, undefined)]);
}
