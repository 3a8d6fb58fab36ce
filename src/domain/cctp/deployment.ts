import type { Address } from '../hex.js';

/** The router that a job or transfer was made for. */
export interface Deployment {
  chainId: number;
  router: Address;
}

export const isSameDeployment = (a: Deployment, b: Deployment): boolean =>
  a.chainId === b.chainId && a.router === b.router;
