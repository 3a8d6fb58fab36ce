import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { VERSION } from '../../src/interfaces/version.js';
import { tempFolder } from '../support/database.js';
import { tool } from './tools.js';

const [actionlint, helm] = [tool('actionlint'), tool('helm')];
const IMAGE = `ghcr.io/some-owner/relayer:${VERSION}`;

actionlint.test('actionlint finds nothing wrong with the GitHub workflows', async () => {
  const files = readdirSync('.github/workflows').map((name) => `.github/workflows/${name}`);
  expect(await actionlint.run(files)).toBe('');
});

test('a job that can publish waits for the tag to be checked and for the checks', () => {
  const { jobs } = parse(readFileSync('.github/workflows/release.yml', 'utf8'));
  const before = (name) => [jobs[name].needs ?? []].flat().flatMap((need) => [need, ...before(need)]);
  const writers = Object.keys(jobs).filter((name) => Object.values(jobs[name].permissions).includes('write'));
  expect(writers).toEqual(['image-and-chart', 'npm']);
  for (const name of writers) expect(before(name)).toEqual(expect.arrayContaining(['version', 'checks']));
});

/** Runs steps of the release script, with shell scripts in place of the programs that would reach a registry. */
async function release(steps: string[], standIns: Record<string, string>, tag = `v${VERSION}`) {
  const folder = await tempFolder();
  for (const name of ['npm', 'docker', 'helm']) {
    const script = `#!/bin/sh\necho "${name} $*" >>"$FOLDER/calls"\n${standIns[name] ?? ''}`;
    writeFileSync(join(folder, name), script, { mode: 0o755 });
  }
  const env = {
    PATH: `${folder}:${process.env.PATH}`,
    FOLDER: folder,
    GITHUB_SERVER_URL: 'https://github.example',
    GITHUB_REPOSITORY: 'Some-Owner/relayer',
    GITHUB_REF_NAME: tag,
    GITHUB_SHA: 'abc',
  };
  for (const step of steps) await promisify(execFile)('scripts/release.sh', step.split(' '), { env });
  const calls = readFileSync(join(folder, 'calls'), 'utf8').split('\n');
  return { folder, published: calls.filter((call) => /^\w+ (push|publish) /.test(call)) };
}

test('a tag that is not the version is refused', async () => {
  await expect(release(['image'], {}, 'v0.0.0')).rejects.toThrow(`package.json has version ${VERSION}`);
});

test('a release that is run again publishes only what is missing', async () => {
  const npm = `case "$1 $2" in "view xrelay@"*) echo ${VERSION} ;; view*) exit 1 ;; esac`;
  const { published } = await release(['image', 'chart', 'npm /packed'], { npm });
  expect(published).toEqual([expect.stringContaining(`npm publish /packed/xrelay-sdk-${VERSION}.tgz --provenance`)]);
});

helm.test('the published chart runs the published image', async () => {
  const { folder, published } = await release(['image', 'chart'], {
    docker: '[ "$1" != manifest ]',
    helm: 'case "$1" in show) exit 1 ;; package) cp -R "$2" "$FOLDER/chart" ;; esac',
  });
  expect(published).toEqual([`docker push ${IMAGE}`, expect.stringMatching(/^helm push /)]);
  const manifests = await helm.run(['template', join(folder, 'chart'), '--set', 'existingSecret=secrets']);
  expect(manifests).toContain(`image: "${IMAGE}"`);
});
