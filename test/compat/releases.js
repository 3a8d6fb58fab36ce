import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const RELEASES_FOLDER = 'test/releases';

/** Each frozen release, with readers for its files. */
export function frozenReleases() {
  return (existsSync(RELEASES_FOLDER) ? readdirSync(RELEASES_FOLDER, { withFileTypes: true }) : [])
    .filter((entry) => entry.isDirectory())
    .map(({ name: version }) => {
      const text = (file) => readFileSync(join(RELEASES_FOLDER, version, file), 'utf8');
      return { version, text, json: (file) => JSON.parse(text(file)) };
    });
}
