import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { VERSION } from '../../src/interfaces/version.js';

const json = (path: string) => JSON.parse(readFileSync(path, 'utf8'));

test("everything that is released has the service's version", () => {
  const chart = parse(readFileSync('deploy/helm/xrelay/Chart.yaml', 'utf8'));
  const versions = {
    package: json('package.json').version,
    lockFile: json('package-lock.json').version,
    sdk: json('sdk/package.json').version,
    chart: chart.version,
    image: chart.appVersion,
    openApi: json('openapi.json').info.version,
  };
  expect(Object.entries(versions).filter(([, version]) => version !== VERSION)).toEqual([]);
});
