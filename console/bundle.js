// The page may load nothing from another host, so Preact is bundled into the console's own files.
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { build } from 'rolldown';
import { licenceNotices } from '../sdk/licence-notices.js';

const OUTPUT = 'dist/console';

// Each lane is an entry of its own, because the page loads only the lanes that are on.
const lanes = readdirSync('console/lanes', { withFileTypes: true }).filter((entry) => entry.isDirectory());
const entries = ['main', ...lanes.map(({ name }) => `lanes/${name}/lane`)];

rmSync(OUTPUT, { recursive: true, force: true });
await build({
  input: Object.fromEntries(entries.map((name) => [name, `console/${name}.ts`])),
  output: { dir: OUTPUT, chunkFileNames: 'shared/[name].js', comments: false, postBanner: licenceNotices },
});
for (const name of ['index.html', 'icon.svg', 'styles']) {
  cpSync(`console/${name}`, `${OUTPUT}/${name}`, { recursive: true });
}
