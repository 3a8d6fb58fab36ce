import { once } from 'node:events';
import { connect as connectTcp, createServer } from 'node:net';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { Pool } from 'undici';
import { startPrivateCluster } from '#dist/infrastructure/postgres/cluster/private-cluster.js';
import { startFaultProxy } from '#dist/sandbox/fault-proxy/fault-proxy.js';
import { startService } from '#dist/sandbox/service.js';
import { startWorld } from '#dist/sandbox/world.js';

export const CONNECTIONS = 32;

/** The round trips of a service in a cloud, in milliseconds. */
export const DISTANT = { network: 125, database: 3 };

/** Passes TCP through to a database, and holds each reply back. */
async function delayed(url, delayMs, keep) {
  const { hostname, port } = new URL(url);
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connectTcp({ host: hostname, port: Number(port), noDelay: true });
    client.pipe(server).on('data', (chunk) => setTimeout(() => client.write(chunk), delayMs));
    for (const [socket, other] of [
      [client, server],
      [server, client],
    ])
      socket.on('error', () => other.destroy()).on('close', () => other.destroy());
  });
  await once(keep(relay, (part) => part.close()).listen(0, '127.0.0.1'), 'listening');
  return Object.assign(new URL(url), { port: relay.address().port }).href;
}

/**
 * Runs `measure` on a chain with 2 s blocks of 60M gas, behind a proxy that counts calls, and a PostgreSQL with fsync on.
 * `distance` puts the node, Iris and the database further away than loopback.
 */
export async function onStage(measure, distance = null) {
  const folder = await mkdtemp(join(tmpdir(), 'xrelay-bench-'));
  const endings = [() => rm(folder, { recursive: true, force: true })];
  const keep = (part, end) => (endings.push(() => end(part)), part);
  try {
    const cluster = keep(await startPrivateCluster(folder), (part) => part.stop());
    const world = keep(await startWorld({ ethereum: { blockTime: 2, gasLimit: 60_000_000 } }), (part) => part.stop());
    const proxy = keep(await startFaultProxy(world.ethereum.url, { countsOnly: true }), (part) => part.close());
    const connect = (url) => keep(new Client(url), (part) => part.pool.close());
    if (distance) {
      proxy.setPlan({ latencyMs: distance.network });
      world.iris.override = () => sleep(distance.network);
    }
    const databaseUrl = distance ? await delayed(cluster.url, distance.database, keep) : cluster.url;
    const sql = async (text) => {
      const client = await new pg.Client(cluster.url).connect();
      return (await client.query(text).finally(() => client.end())).rows;
    };
    const serve = async (env = {}) => {
      const settings = { ETHEREUM_RPC_URL: proxy.url, DATABASE_URL: databaseUrl, API_RATE_LIMIT_PER_SECOND: '0' };
      const service = keep(await startService({ ...world.env(), ...settings, ...env }), (part) => part.stop());
      return { service, api: connect(service.url) };
    };
    const createDatabase = async (name) => {
      await sql(`CREATE DATABASE ${name}`);
      return new URL(name, cluster.url).href;
    };
    return await measure({ world, proxy, serve, connect, keep, createDatabase, sql, folder });
  } finally {
    for (const end of endings.reverse()) await end();
  }
}

export class Client {
  constructor(url) {
    this.pool = new Pool(url, { connections: CONNECTIONS });
  }

  get(path) {
    return this.send({ method: 'GET', path }, 200);
  }

  post({ sourceDomain, txHash }) {
    const body = JSON.stringify({ sourceDomain, txHash });
    return this.send({ method: 'POST', path: '/relay', headers: { 'content-type': 'application/json' }, body }, 201);
  }

  async send(request, expected) {
    const { statusCode, body } = await this.pool.request(request);
    const text = await body.text();
    if (statusCode !== expected) throw new Error(`${request.method} ${request.path}: ${statusCode} ${text}`);
    return text;
  }
}

export async function until(condition, what, timeoutMs = 180_000) {
  for (const deadline = Date.now() + timeoutMs; !(await condition()); await sleep(250)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
  }
}

/** The most that a process has ever held, in MB. Linux only. */
export async function peakMemory(pid) {
  const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
  return Number(/VmHWM:\s+(\d+)/.exec(status)?.[1]) / 1024;
}

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
