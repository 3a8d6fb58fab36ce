import { expect } from 'vitest';
import { createRelay, getHealth, getRelay, getRelayTransfers } from '../../sdk/src/generated/index.js';
import { expectDocumented } from './openapi.js';

/**
 * The service's routes, as a caller sees them: through the generated client, or raw with `request`.
 * Every answer is checked against openapi.json.
 */
export class Api {
  constructor(readonly url: string) {}

  async request(path, init?) {
    const response = await fetch(this.url + path, init);
    return checked(init?.method ?? 'GET', response, await response.json());
  }

  post({ sourceDomain, txHash }) {
    return this.call(createRelay, { body: { sourceDomain, txHash } });
  }

  async job({ txHash }) {
    return (await this.call(getRelay, { path: { txHash } })).body;
  }

  async progress({ txHash }) {
    return (await this.call(getRelayTransfers, { path: { txHash } })).body;
  }

  async counts() {
    return (await this.call(getHealth)).body.jobs;
  }

  /** Waits until the job matches, and returns it as it was then. A string stands for a status. */
  async reaches(burn, expected) {
    let job;
    await expect
      .poll(async () => (job = await this.job(burn)))
      .toMatchObject(typeof expected === 'string' ? { status: expected } : expected);
    return job;
  }

  async waitsFor(burn, code) {
    let progress;
    await expect.poll(async () => (progress = await this.progress(burn))).toMatchObject({ waitingFor: { code } });
    return progress.waitingFor;
  }

  async relay(burn) {
    await this.post(burn);
    return this.reaches(burn, 'confirmed');
  }

  /** Answers as `request` does, whatever the status. */
  private async call(operation, options = {}) {
    const { data, error, request, response } = await operation({ baseUrl: this.url, ...options });
    if (!response) throw error;
    return checked(request.method, response, data ?? error);
  }
}

function checked(method, { url, status, headers }, body) {
  expectDocumented(method, new URL(url).pathname, status, body);
  return { status, headers, body };
}
