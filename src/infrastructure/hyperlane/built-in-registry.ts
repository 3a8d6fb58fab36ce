import type { Registry, RegistryEntry } from '../../domain/hyperlane/registry.js';
import extract from './registry-extract.json' with { type: 'json' };

/** `npm run hyperlane:extract` writes this file from the registry's npm package, which is too large to ship. */
export const BUILT_IN_REGISTRY: Registry = {
  source: extract.source,
  entries: new Map(Object.entries(extract.chains as Record<string, RegistryEntry>)),
};
