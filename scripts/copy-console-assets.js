// tsc emits only the console's scripts.
import { cpSync } from 'node:fs';

for (const name of ['index.html', 'icon.svg', 'styles']) {
  cpSync(`console/${name}`, `dist/console/${name}`, { recursive: true });
}
