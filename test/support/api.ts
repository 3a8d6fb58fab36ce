import { expect } from 'vitest';

/** The service's routes, as a caller sees them. */
export class Api {
  constructor(readonly url: string) {}

  async request(path, init?) {
    const response = await fetch(this.url + path, init);
    return { status: response.status, headers: response.headers, body: await response.json() };
  }

  post({ sourceDomain, txHash }) {
    const body = JSON.stringify({ sourceDomain, txHash });
    return this.request('/relay', { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  }

  async job({ txHash }) {
    return (await this.request(`/relay/${txHash}`)).body;
  }

  async progress({ txHash }) {
    return (await this.request(`/relay/${txHash}/transfers`)).body;
  }

  async counts() {
    return (await this.request('/health')).body.jobs;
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
}
