import assert from 'node:assert/strict';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Option, program } from 'commander';
import { startPrivateCluster } from '#dist/infrastructure/postgres/cluster/private-cluster.js';
import { Stage } from '#dist/sandbox/demo/stage.js';
import { freePort } from '#dist/sandbox/process.js';
import { Service } from '#dist/sandbox/service.js';
import { buildWithBuildah } from './image-check/buildah.js';
import { buildWithDocker, hasDocker } from './image-check/docker.js';
import { checkPages, relayBurn } from './install-check/commands.js';
import { step } from './step.js';

const BUILDERS = { docker: buildWithDocker, buildah: buildWithBuildah };

program
  .description('Build the image from the Dockerfile, and have it relay a burn on local chains. It needs Linux.')
  .addOption(
    new Option('--with <tool>', 'by default, docker if its engine answers, or else buildah').choices(
      Object.keys(BUILDERS),
    ),
  )
  .parse();
const tool = program.opts().with ?? ((await hasDocker()) ? 'docker' : 'buildah');

const stage = new Stage();

async function scratchFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'xrelay-image-'));
  stage.keep({ stop: () => rm(folder, { recursive: true, force: true, maxRetries: 5 }) });
  return folder;
}

async function checkRelay(image) {
  const cluster = stage.keep(await startPrivateCluster(await scratchFolder(), { settings: { fsync: 'off' } }));
  const [world, port] = [await stage.startWorld(), await freePort()];
  const env = { ...world.env(), DATABASE_URL: cluster.url, API_HOST: '127.0.0.1', API_PORT: port };
  const flags = Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]);
  const service = stage.keep(new Service(`http://127.0.0.1:${port}`, image.start(flags)));
  try {
    await service.ready(300_000);
    await relayBurn(world, service.url);
    await checkPages(service.url);
    const [, ...healthCheck] = image.config.Healthcheck.Test;
    await image.exec(healthCheck, flags);
  } catch (error) {
    console.error(service.output());
    throw error;
  }
}

try {
  const [name, scratch] = [`xrelay-check:${process.pid}`, await scratchFolder()];
  const image = await step(`builds with ${tool}`, () => BUILDERS[tool](stage, scratch, name));
  await step('runs as the user node', async () => assert.equal(await image.exec(['id', '-un']), 'node'));
  await step('relays a burn, serves its pages and passes its health check', () => checkRelay(image));
} finally {
  await stage.close();
}
