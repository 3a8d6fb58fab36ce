// `npm version` runs this, so that the SDK and the Helm chart keep the service's version.
import { readFileSync, writeFileSync } from 'node:fs';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const PLACES = {
  'sdk/package.json': /(?<=^ {2}"version": ")[^"]+/m,
  'deploy/helm/xrelay/Chart.yaml': /(?<=^(?:version|appVersion): ).+/gm,
};

for (const [path, place] of Object.entries(PLACES))
  writeFileSync(path, readFileSync(path, 'utf8').replace(place, version));
