import type { Config } from '../infrastructure/config/config.js';

/** What is on. A part that is off has no routes, loops or console tab. */
export type Features = Record<'admin' | 'cctp' | 'chains' | 'hyperlane' | 'interop', boolean>;

export function featuresOf({ api, cctp, chains, interop }: Config): Features {
  return {
    admin: api.adminToken !== null,
    cctp: cctp !== null,
    chains: chains.length > 0,
    hyperlane: chains.some(({ hyperlane }) => hyperlane),
    interop: interop !== null,
  };
}

export const when = <Item>(isOn: boolean, ...items: Item[]): Item[] => (isOn ? items : []);
