// A backend written against a second generator's types. The test generates `api.ts` beside a copy of this file.
import createClient from 'openapi-fetch';
import type { components, paths } from './api.js';

type Schemas = components['schemas'];

export async function relay(baseUrl: string, body: Schemas['RelayRequest']) {
  const client = createClient<paths>({ baseUrl });
  const posted = await client.POST('/relay', { body });
  if (posted.error) throw new Error(posted.error.error);
  const params = { path: { txHash: posted.data.txHash }, query: { sourceDomain: body.sourceDomain } };
  for (;;) {
    const { data, error } = await client.GET('/relay/{txHash}/transfers', { params });
    if (error) throw new Error(error.error);
    const [transfer] = data.transfers;
    if (transfer?.status === 'confirmed' || transfer?.status === 'failed') {
      const waitingFor: Schemas['WaitCode'] | null = transfer.waitingFor && transfer.waitingFor.code;
      const destinationDomain: number = transfer.destinationDomain;
      return { status: transfer.status, txHash: transfer.destinationTxHash, destinationDomain, waitingFor };
    }
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

// Types that had decayed to `any` or `unknown` would pass the code above, so these lines must be refused.
// @ts-expect-error A domain is a number.
export const quoted: Schemas['RelayRequest'] = { sourceDomain: '6', txHash: '0x' };
// @ts-expect-error A transfer may be waiting for nothing.
export const codeOf = ({ waitingFor }: Schemas['Transfer']) => waitingFor.code;
