// Writes the facts that `xrelay hyperlane config` needs of Hyperlane's registry, with the registry's licence.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { readRegistryFolder } from '#dist/infrastructure/hyperlane/registry-folder.js';
import { packed } from './packed.js';

const SOURCE = '@hyperlane-xyz/registry@26.1.0';
const EXTRACT = 'src/infrastructure/hyperlane/registry-extract.json';

const folder = await packed(SOURCE);
const { entries } = readRegistryFolder(folder);
const unreadable = [...entries].filter(([, { kind }]) => kind === 'unreadable');
if (unreadable.length > 0) throw new Error(unreadable.map(([name, { why }]) => `${name}: ${why}`).join('\n'));

const licence = (await readFile(join(folder, 'LICENSE.md'), 'utf8')).split('\n');
const text = JSON.stringify({ source: SOURCE, licence, chains: Object.fromEntries(entries) });
await writeFile(EXTRACT, await format(text, { ...(await resolveConfig(EXTRACT)), filepath: EXTRACT }));
