// One service with every lane and option on, and a source of work for each. The scale benchmark and the soak share it.
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseEther } from 'ethers';
import { ACCOUNTS, sandboxKey } from '#dist/sandbox/addresses.js';
import { mailbox } from '#dist/sandbox/contracts.js';
import { MailboxChain } from '#dist/sandbox/demo/hyperlane/chains.js';
import { InteropChain, messenger, tank, target } from '#dist/sandbox/demo/interop/chains.js';
import { startService } from '#dist/sandbox/service.js';

const ADMIN_TOKEN = 'a-token-for-a-benchmark-on-loopback';
export const CLIENT_KEY = 'a-key-for-a-benchmark-on-loopback';
const FINAL_DEPTH = 8;
/** Under it, a transfer is held. */
export const MIN_AMOUNT = 1000n;

/** Takes webhooks and spans, and throws them away. */
async function startSink(stage) {
  const sink = createServer((request, response) => request.resume().on('end', () => response.end()));
  await once(sink.listen(0, '127.0.0.1'), 'listening');
  stage.keep({ stop: async () => sink.close().closeAllConnections() });
  return `http://127.0.0.1:${sink.address().port}`;
}

async function startRollup(stage, name, chainId, wallets) {
  const interop = await InteropChain.start(stage, name, chainId, wallets);
  await interop.anvil.rpc('anvil_setCode', mailbox.address, mailbox.artifact.code);
  await interop.transact(tank.call('deposit', ACCOUNTS.user), parseEther('1000'));
  const hyperlane = new MailboxChain(name, chainId, interop.anvil);
  const config = { ...interop.config, ...hyperlane.config, finality: FINAL_DEPTH };
  return { name, chainId, anvil: interop.anvil, interop, hyperlane, config };
}

export async function startAllLanes(stage, databaseUrl, firstEnv) {
  const [relayer, claimer] = [sandboxKey('interop relay'), sandboxKey('interop claim')];
  const wallets = [relayer.address, claimer.address];
  const world = await stage.startWorld({});
  const a = await startRollup(stage, 'a', 901, wallets);
  const b = await startRollup(stage, 'b', 902, wallets);
  const sink = await startSink(stage);

  const folder = await mkdtemp(join(tmpdir(), 'xrelay-bench-'));
  stage.keep({ stop: () => rm(folder, { recursive: true, force: true }) });
  const CONFIG_FILE = join(folder, 'xrelay.yaml');
  const interop = { relayKeys: relayer.privateKey, claimKeys: claimer.privateKey, topUpIntervalMs: 2000 };
  const secret = `whsec_${Buffer.alloc(32, 1).toString('base64')}`;
  const clients = { shop: { keys: CLIENT_KEY, dailyBudget: { ethereum: 1000 }, webhook: { url: sink, secret } } };
  await writeFile(CONFIG_FILE, JSON.stringify({ chains: { a: a.config, b: b.config }, interop, clients }));

  const settings = {
    ...world.env(),
    CONFIG_FILE,
    ADMIN_TOKEN,
    DATABASE_URL: databaseUrl,
    API_RATE_LIMIT_PER_SECOND: '0',
    FINALITY: String(FINAL_DEPTH),
    MIN_AMOUNT: String(MIN_AMOUNT),
    DAILY_GAS_BUDGET_ETH: '1000',
    WEBHOOK_URL: sink,
    WEBHOOK_SECRET: secret,
    OTEL_EXPORTER_OTLP_ENDPOINT: sink,
  };
  const lanes = {
    world,
    rollups: [a, b],
    async start(env) {
      lanes.service = stage.keep(await startService({ ...settings, ...env }));
    },
    /** The body, which for an event stream is its first event. Throws for a status that is not `expected`. */
    async request(path, { method, body, token = ADMIN_TOKEN, expected = [200, 201, 202] } = {}) {
      const response = await fetch(lanes.service.url + path, {
        method: method ?? (body ? 'POST' : 'GET'),
        headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
      });
      const type = response.headers.get('content-type') ?? '';
      if (type.includes('event-stream')) for await (const chunk of response.body) return Buffer.from(chunk).toString();
      const text = await response.text();
      if (!expected.includes(response.status)) throw new Error(`${path}: ${response.status} ${text}`);
      return type.includes('json') ? JSON.parse(text) : text;
    },
    /** Posts a burn that Iris has attested, as the operator or with a client's key. */
    async burn(options, token) {
      const { sourceDomain, txHash } = world.fabricate(options);
      await lanes.request('/relay', { body: { sourceDomain, txHash }, token });
      return txHash;
    },
    /** A Hyperlane message, delivered. Returns its id. */
    async dispatch() {
      const dispatched = await a.hyperlane.dispatch(b.hyperlane, 'hello');
      await b.hyperlane.deliver(dispatched, ACCOUNTS.user);
      return dispatched.id;
    },
    /** An interop message that a gas tank pays for. Returns its hash. */
    async send() {
      const call = messenger.call('sendMessage', b.chainId, target.address, target.call('ping', 1).data);
      const hash = await a.anvil.rpc('eth_call', { from: ACCOUNTS.user, ...call }, 'latest');
      await a.interop.transact(call);
      await a.interop.transact(tank.call('authorizeClaim', [hash]));
      return hash;
    },
    finalize: () => Promise.all([world.ethereum, a.anvil, b.anvil].map((chain) => chain.mine(FINAL_DEPTH))),
  };
  await lanes.start(firstEnv);
  return lanes;
}

/** The samples of a scrape whose names match, by name and labels. */
export const samplesIn = (scrape, name) =>
  new Map(
    [...scrape.matchAll(new RegExp(`^(${name}\\S*) (\\S+)$`, 'gm'))].map(([, key, value]) => [key, Number(value)]),
  );
