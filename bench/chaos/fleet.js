import { setTimeout as sleep } from 'node:timers/promises';
import { spawnService } from '#dist/sandbox/service.js';

/** Short enough that a run sees leases lapse, and transactions rebroadcast and bumped. */
const SETTINGS = {
  POLL_CYCLE_INTERVAL_MS: '200',
  SUBMITTER_POLL_INTERVAL_MS: '200',
  REBROADCAST_AFTER_MS: '1000',
  FEE_BUMP_AFTER_MS: '1500',
  LEASE_TTL_MS: '2000',
  IRIS_RATE_LIMIT_PER_SECOND: '200',
  API_RATE_LIMIT_PER_SECOND: '0',
};

const hasStarted = (service) => service.logs.some(({ msg }) => msg.startsWith('HTTP API listening'));

/** Replicas behind a load balancer, each started again when it ends, as an orchestrator would. */
export class Fleet {
  /** The last output of each replica that ended by itself after it had started. */
  crashes = [];
  #replicas = [];
  #killed = new WeakSet();
  #keepers = [];
  #stopping = false;
  #turn = 0;

  constructor(size, env) {
    this.#keepers = Array.from({ length: size }, (_, index) => this.#keepAlive(index, { ...env, ...SETTINGS }));
  }

  /** Waits for the replica to be up first: one that is still starting has no work to lose. */
  async kill(index, signal) {
    while (!this.#replicas[index]?.running || !hasStarted(this.#replicas[index])) await sleep(50, null, { signal });
    this.#killed.add(this.#replicas[index]);
    await this.#replicas[index].kill('SIGKILL');
  }

  /** As a client that tries the next replica until one answers with less than 500. */
  async request(path, init, signal) {
    for (; ; await sleep(20, null, { signal })) {
      const replica = this.#replicas[this.#turn++ % this.#keepers.length];
      if (!replica?.running) continue;
      try {
        const response = await fetch(replica.url + path, { ...init, signal: AbortSignal.timeout(10_000) });
        const body = await response.json();
        if (response.status < 500) return { status: response.status, body };
      } catch {
        // It is starting, or has just been killed.
      }
    }
  }

  async stop() {
    this.#stopping = true;
    await Promise.all(this.#replicas.map((replica) => replica.kill('SIGKILL')));
    await Promise.all(this.#keepers);
  }

  async #keepAlive(index, env) {
    while (!this.#stopping) {
      const replica = (this.#replicas[index] = await spawnService(env));
      if (this.#stopping) return replica.kill('SIGKILL');
      await replica.exited;
      const expected = this.#stopping || this.#killed.has(replica) || !hasStarted(replica);
      if (!expected) this.crashes.push(replica.output().slice(-2000));
    }
  }
}
