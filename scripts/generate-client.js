import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient } from '@hey-api/openapi-ts';

/** `GetHealthError` was released as `Unhealthy` alone, and code that reads its `status` must still compile. */
function withReleasedErrors(document) {
  const copy = structuredClone(document);
  for (const status of [401, 429]) delete copy.paths['/health'].get.responses[status];
  return copy;
}

/** The SDK's generated files, as a map from relative path to text. */
export async function generateClient(document) {
  const folder = await mkdtemp(join(tmpdir(), 'xrelay-client-'));
  try {
    await createClient({
      input: withReleasedErrors(document),
      // Explicit extensions let a browser load the built files with no bundler.
      output: { path: folder, module: { extension: '.js' }, tsConfigPath: null },
      plugins: [{ name: '@hey-api/client-fetch', baseUrl: false }, '@hey-api/typescript', '@hey-api/sdk'],
      logs: { level: 'silent', file: false },
    });
    const files = new Map();
    for (const name of await typeScriptFilesIn(folder)) files.set(name, await readFile(join(folder, name), 'utf8'));
    return files;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export async function typeScriptFilesIn(folder) {
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  return names.filter((name) => name.endsWith('.ts'));
}
