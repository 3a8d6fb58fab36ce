import { expect, inject, test } from 'vitest';
import { ACCOUNTS } from '#dist/sandbox/addresses.js';
import { Stage } from '#dist/sandbox/demo/stage.js';
import { createDatabase } from '../support/database.js';
import { atEnd } from '../support/lifetime.js';
import { buildCommit, hasCommit } from './old-build.js';
import { serve, startChains } from './sandbox.js';

/** The release that an operator upgrades from, and may roll back to. */
const LAST = { version: '0.1.0', commit: 'f93748d71391deb4ce80b21dc14f7fbe9b172da8' };

test(`${LAST.version} works on this schema, and finishes what this build began`, async ({ skip }) => {
  skip(!hasCommit(LAST.commit), `git does not have commit ${LAST.commit}`);
  const stage = new Stage();
  atEnd(() => stage.close());
  const { world, a, b, chains } = await startChains(stage);
  const env = { ...world.env(), DATABASE_URL: await createDatabase() };

  const current = await serve(stage, { env, chains, main: inject('bundle') });
  const begun = world.fabricate();
  await current.post('/admin/pause');
  await current.relay(begun);
  await current.shows(`/relay/${begun.txHash}/transfers`, ({ waitingFor }) => waitingFor?.code === 'paused');
  const message = await a.hyperlane.dispatch(b.hyperlane, 'indexed by both');
  await current.shows(`/hyperlane/messages/${message.id}`, ({ state }) => state?.status === 'dispatched');
  await current.service.stop();

  const old = await serve(stage, { env, chains, main: await buildCommit(stage, LAST.commit) });
  expect((await old.get('/openapi.json')).info.version).toBe(LAST.version);
  const fresh = world.fabricate();
  await old.relay(fresh);
  await old.post('/admin/resume');
  for (const { txHash } of [begun, fresh]) await old.shows(`/relay/${txHash}`, ({ status }) => status === 'confirmed');
  const settled = (await world.audit.settlements()).map(({ nonce }) => nonce);
  expect(settled.sort()).toEqual([begun.nonce, fresh.nonce].sort());

  await b.hyperlane.deliver(message, ACCOUNTS.outsider);
  const later = await a.hyperlane.dispatch(b.hyperlane, 'indexed by the old build');
  await old.shows(`/hyperlane/messages/${message.id}`, ({ state }) => state?.status === 'delivered');
  await old.shows(`/hyperlane/messages/${later.id}`, ({ state }) => state?.status === 'dispatched');
  expect(old.service.logs.filter(({ level }) => level === 'error')).toEqual([]);
});
