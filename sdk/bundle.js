// A browser with no bundler cannot resolve a package's name, so the SDK ships as one file with its libraries inside.
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { licenceNotices } from './licence-notices.js';

const inSdk = (path) => fileURLToPath(new URL(path, import.meta.url));

// Rolldown's own command prints a summary, which would end up in the output of `npm pack --silent`.
await build({
  input: inSdk('src/index.ts'),
  transform: { target: 'es2022' },
  // Editors read the documentation from the declaration files, so the bundle does not need it.
  output: { file: inSdk('dist/index.js'), comments: { jsdoc: false }, postBanner: licenceNotices },
});
