import { encodeBase58, randomBytes } from 'ethers';
import { expect, test } from 'vitest';
import { randomHash } from '../../sandbox/messages.js';
import { Xrelay } from '../../sdk/src/index.js';
import { ADMIN_TOKEN, adminOf } from '../support/admin.js';
import { sql } from '../support/database.js';
import { startRig } from '../support/rig.js';

/** One Starknet hash with two leading zeros, one and none. */
function spellings() {
  const digits = `7${randomHash().slice(-61)}`;
  return ['0x00', '0x0', '0x'].map((prefix) => ({ sourceDomain: 25, txHash: prefix + digits }));
}

test('every spelling of a Starknet hash is one job, whichever of them Iris knows', async () => {
  const { world, api } = await startRig({ ADMIN_TOKEN });
  const [padded, between, bare] = spellings();
  world.fabricate(bare);
  expect((await api.post(padded)).status).toBe(201);
  await api.reaches(bare, { txHash: padded.txHash, status: 'confirmed' });
  for (const burn of [between, bare]) {
    expect(await api.post(burn)).toMatchObject({ status: 200, body: { txHash: padded.txHash } });
    expect((await api.progress(burn)).transfers).toHaveLength(1);
    expect((await adminOf(api).get(`jobs/${burn.txHash}`)).status).toBe(200);
  }
  for (const pasted of [bare.txHash, padded.txHash.slice(2), ` "https://voyager.online/tx/${bare.txHash}#events"`]) {
    const { items } = await adminOf(api).read(`jobs?q=${encodeURIComponent(pasted)}`);
    expect(items).toMatchObject([{ txHash: padded.txHash }]);
  }

  const replies = await Promise.all(spellings().map((burn) => api.post(burn)));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 201]);

  const onBase = { ...spellings()[0], sourceDomain: 6 };
  await api.post(onBase);
  expect(await api.job({ txHash: onBase.txHash.replace('0x00', '0x') })).toEqual({ error: 'Job not found' });
});

test('two spellings that were stored as two jobs each stay readable, and gain no third', async () => {
  const { api, databaseUrl } = await startRig();
  const [padded, between, bare] = spellings();
  await sql(
    databaseUrl,
    `INSERT INTO cctp_job (source_domain, tx_hash, chain_id, router, created_at, polling_since, status)
     SELECT 25, hash, 1, '0x', now(), now(), 'confirmed' FROM unnest(ARRAY['${padded.txHash}', '${bare.txHash}']) hash`,
  );
  for (const burn of [padded, bare]) {
    expect(await api.job(burn)).toMatchObject(burn);
    expect(await api.post(burn)).toMatchObject({ status: 200, body: { txHash: burn.txHash } });
  }
  expect((await api.post(between)).status).toBe(200);
  expect(await api.counts()).toMatchObject({ confirmed: 2, pending: 0, polling: 0 });
});

test('burns on Sui and Aptos are relayed, and their quotes name no EVM contract', async () => {
  const { world, api } = await startRig();
  for (const burn of [
    { sourceDomain: 8, txHash: encodeBase58(randomBytes(32)) },
    { sourceDomain: 9, txHash: randomHash() },
  ]) {
    expect((await api.post(world.fabricate(burn))).status).toBe(201);
    await api.reaches(burn, { ...burn, status: 'confirmed' });
    const quote = await api.request(`/quote?sourceDomain=${burn.sourceDomain}&amount=10000000&remoteDomain=10001`);
    expect(quote.body).toMatchObject({ sourceTokenMessenger: null });
  }
});

test('a refusal keeps its error, and names a plain cause in its detail', async () => {
  const { api } = await startRig();
  const txHash = randomHash();
  const [DOMAIN, HASH] = ['Invalid sourceDomain', 'Invalid txHash format'];
  const chainId = '8453 is a chain id: the CCTP domain of Base is 6';
  for (const [body, error, detail] of [
    [{ sourceDomain: '6', txHash }, DOMAIN, 'Write the number 6, with no quotes or spaces'],
    [{ sourceDomain: 8453, txHash: 'wrong too' }, DOMAIN, chainId],
    [{ source_domain: 6, txHash }, DOMAIN, 'The field is named sourceDomain, not "source_domain"'],
    [{ sourceDomain: 99, txHash }, DOMAIN, undefined],
    [{ sourceDomain: 6, txHash: `${txHash} ` }, HASH, 'txHash holds a space'],
    [{ sourceDomain: 6, txHash: txHash.slice(2) }, HASH, 'txHash must start with 0x'],
    [{ sourceDomain: 6, transactionHash: txHash }, HASH, 'The field is named txHash, not "transactionHash"'],
    [{ sourceDomain: 6 }, HASH, undefined],
  ]) {
    const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
    const reply = await api.request('/relay', init);
    expect([reply.status, reply.body]).toEqual([400, { error, detail }]);
  }
  for (const path of [`/relay/${txHash}?`, '/quote?amount=1&remoteDomain=1&']) {
    expect((await api.request(`${path}sourceDomain=8453`)).body).toEqual({ error: DOMAIN, detail: chainId });
  }
  const posted = new Xrelay(api.url).relay({ sourceDomain: 8453, txHash });
  await expect(posted).rejects.toMatchObject({ message: DOMAIN, detail: chainId });
});
