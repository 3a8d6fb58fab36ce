import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { RELAYERS } from '../../../sandbox/world.js';
import { KEY_ID, startKms } from '../../adapters/signers-support.js';
import { privateCertificates } from '../../support/certificates.js';
import { startForwardProxy } from '../../support/forward-proxy.js';
import { createRig } from '../../support/rig.js';

const portOf = (url) => new URL(url).port;

/** The https URL of a server that speaks only http. */
async function withTls(url, { cert, key }) {
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (client) => {
    const target = connect(Number(portOf(url)), '127.0.0.1');
    for (const socket of [client, target]) socket.on('error', () => undefined);
    client.pipe(target).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `https://localhost:${server.address().port}`;
}

test('the node and KMS are reached through HTTPS_PROXY, and what NO_PROXY names is not', async () => {
  const [rig, proxy, certificates] = [await createRig(), await startForwardProxy(), await privateCertificates()];
  const kmsEnv = (await startKms(RELAYERS[0])).env();
  const plain = [rig.proxy.url, kmsEnv.AWS_ENDPOINT_URL_KMS, rig.world.env().IRIS_API_URL];
  const [node, kms, iris] = await Promise.all(plain.map((url) => withTls(url, certificates)));
  const { api } = await rig.start({
    ...kmsEnv,
    AWS_ENDPOINT_URL_KMS: kms,
    RELAYER_PRIVATE_KEY: undefined,
    RELAYER_KMS_KEY_ID: KEY_ID,
    ETHEREUM_RPC_URL: node,
    IRIS_API_URL: iris,
    NODE_EXTRA_CA_CERTS: certificates.ca,
    HTTPS_PROXY: proxy.url.replace('//', '//me:pass%40word@'),
    NO_PROXY: `.example, ${new URL(iris).host}`,
  });
  await api.relay(rig.world.fabricate());
  expect(new Set(proxy.tunnels.map(({ port }) => port))).toEqual(new Set([node, kms].map(portOf)));
  expect(proxy.tunnels[0].authorization).toBe(`Basic ${btoa('me:pass@word')}`);
});
