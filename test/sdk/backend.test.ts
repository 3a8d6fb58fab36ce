import { chmod, readdir, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { text } from 'node:stream/consumers';
import { Contract, JsonRpcProvider, NonceManager, Wallet, ZeroHash, zeroPadValue } from 'ethers';
import { Webhook } from 'standardwebhooks';
import { describe, expect, onTestFinished, test } from 'vitest';
import { callRpc } from '../../sandbox/rpc.js';
import { buildDeposit, waitForRelay, Xrelay } from '../../sdk/src/index.js';
import { ADMIN_TOKEN, adminOf } from '../support/admin.js';
import { Api } from '../support/api.js';
import { tempFolder } from '../support/database.js';
import { ROOT, run, serve, spawnBackend, startBackend } from './support.js';

/** Every process below this one. */
async function descendantsOf(pid) {
  const { stdout } = await run('pgrep', ['-P', String(pid)]).catch((error) => {
    if (error.code !== 1) throw error;
    return error;
  });
  const children = stdout.split('\n').filter(Boolean);
  return [...children, ...(await Promise.all(children.map(descendantsOf))).flat()];
}

/** A zombie has ended, and only waits for a container's first process to collect it. */
async function stillRunning(pids) {
  const { stdout } = await run('ps', ['-o', 'stat=,args=', '-p', pids.join(',')]).catch((error) => error);
  return stdout.split('\n').filter((line) => /^\s*[^Z\s]/.test(line));
}

function connect({ rpcUrl }, { privateKey }) {
  const provider = new JsonRpcProvider(rpcUrl, undefined, { pollingInterval: 100 });
  onTestFinished(() => provider.destroy());
  return new NonceManager(new Wallet(privateKey, provider));
}

/** One ABI serves for the USDC, the messenger and the vault. */
const ABI = [
  'function approve(address, uint256)',
  'function balanceOf(address) view returns (uint256)',
  'function depositForBurn(uint256, uint32, bytes32, address, bytes32, uint256, uint32)',
  'function credited(address) view returns (uint256)',
];

/** Burns and posts a transfer to Arbitrum, with nothing but what the backend prints. */
async function sendToArbitrum({ apiUrl, source, arbitrum }, account, recipient, amount) {
  const wallet = connect(source, account);
  const [usdc, messenger] = [source.usdc, source.tokenMessenger].map((address) => new Contract(address, ABI, wallet));
  await (await usdc.approve(source.tokenMessenger, amount)).wait();
  const terms = [amount, arbitrum.domain, zeroPadValue(recipient, 32), source.usdc, ZeroHash, 0, 2000];
  const { hash } = await (await messenger.depositForBurn(...terms)).wait();
  const burn = { sourceDomain: source.domain, txHash: hash };
  await new Xrelay(apiUrl).relay(burn);
  return burn;
}

async function burnForDeposit({ apiUrl, source, remoteDomain, accounts: [account] }) {
  const { address } = account;
  const wallet = connect(source, account);
  const xrelay = new Xrelay(apiUrl);
  const quote = await xrelay.quote({ sourceDomain: source.domain, remoteDomain, amount: 1_000_000n });
  const built = buildDeposit(quote, { usdc: source.usdc, fallbackRecipient: address, remoteRecipient: address });
  await (await wallet.sendTransaction(built.approve)).wait();
  const { hash } = await (await wallet.sendTransaction(built.burn)).wait();
  return { sourceDomain: source.domain, txHash: hash };
}

async function deposit(summary) {
  const [xrelay, burn] = [new Xrelay(summary.apiUrl), await burnForDeposit(summary)];
  await xrelay.relay(burn);
  return { xrelay, burn };
}

describe('demo --serve', () => {
  test('obeys its switches on every route, and leaves nothing behind after Ctrl-C', async () => {
    const TMPDIR = await tempFolder();
    // Under root, PostgreSQL runs as another user.
    await chmod(TMPDIR, 0o755);
    const backend = await startBackend(['--slow-attestation', '600', '--fallback', '--hold'], { TMPDIR });
    onTestFinished(() => backend.stop());
    const { summary } = backend;
    const {
      source,
      ethereum,
      arbitrum,
      accounts: [, payee, saver],
    } = summary;
    const chainIds = [source, ethereum, arbitrum].map(({ rpcUrl }) => callRpc(rpcUrl, 'eth_chainId', []));
    expect((await Promise.all(chainIds)).map(Number)).toEqual([31338, 31337, 31339]);

    const set = async (body) => (await fetch(summary.switchesUrl, { method: 'POST', body })).json();
    expect(await set('{"fallbak":true}')).toEqual({ error: expect.stringContaining('fallbak') });
    expect(await set('hold')).toEqual({ error: expect.stringContaining('JSON body') });

    await expect(deposit(summary)).rejects.toThrow('not accepting this deposit: funds');
    await set('{"hold":false}');
    const request = { sourceDomain: summary.source.domain, remoteDomain: summary.remoteDomain, amount: 1_000_000n };
    await expect.poll(() => new Xrelay(summary.apiUrl).quote(request)).toMatchObject({ accepting: true });
    const { xrelay, burn } = await deposit(summary);
    await set('{"hold":true}');
    const [payout, saving] = await Promise.all([
      sendToArbitrum(summary, payee, payee.address, 2_000_000n),
      sendToArbitrum(summary, saver, arbitrum.vault, 3_000_000n),
    ]);
    const waitsOf = () =>
      Promise.all([burn, payout, saving].map(async (one) => (await xrelay.transfers(one)).waitingFor?.code));
    await expect.poll(waitsOf).toEqual(['attestation', 'attestation', 'attestation']);
    expect(await set('{"attestationSeconds":0}')).toEqual({
      attestationSeconds: 0,
      fallback: true,
      hold: true,
      reorg: false,
    });
    await expect.poll(waitsOf).toEqual(['funds', 'funds', 'funds']);
    await set('{"hold":false}');
    expect(await waitForRelay(xrelay, burn, { intervalMs: 100 })).toMatchObject({ outcome: 'fallback' });
    const transfersOf = async (one) => (await xrelay.transfers(one)).transfers;
    await expect
      .poll(() => transfersOf(payout))
      .toMatchObject([{ route: 'payouts', outcome: 'minted', finalized: true }]);
    await expect.poll(() => transfersOf(saving)).toMatchObject([{ route: 'vault', outcome: 'executed' }]);
    const onArbitrum = (address) => new Contract(address, ABI, connect(arbitrum, payee));
    expect(await onArbitrum(arbitrum.usdc).balanceOf(payee.address)).toBe(2_000_000n);
    expect(await onArbitrum(arbitrum.vault).credited(saver.address)).toBe(3_000_000n);

    const processes = await descendantsOf(backend.child.pid);
    expect((await stillRunning(processes)).join()).toMatch(/anvil.*postgres/);
    expect(await backend.stop('SIGINT')).toBe(0);
    await expect.poll(() => stillRunning(processes)).toEqual([]);
    expect(await readdir(TMPDIR)).toEqual([]);
    expect(backend.output).toEqual({ stdout: `${JSON.stringify(summary)}\n`, stderr: '' });
  });

  test('sends each event once to WEBHOOK_URL, through a reorg to the remote attestation', async () => {
    const WEBHOOK_SECRET = `whsec_${Buffer.from('a secret of the receiver').toString('base64')}`;
    const events = [];
    const WEBHOOK_URL = await serve(async (request, response) => {
      events.push(new Webhook(WEBHOOK_SECRET).verify(await text(request), request.headers));
      response.end();
    });
    const strays = [];
    const elsewhere = await serve((request, response) => (strays.push(request.url), response.end()));
    const tokenFile = join(await tempFolder(), 'token');
    await writeFile(tokenFile, ADMIN_TOKEN);
    // The reorg must come before finality even on a busy machine, so the blocks are slower here.
    const backend = await startBackend(['--block-time=1', '--slow-attestation=0'], {
      WEBHOOK_URL,
      WEBHOOK_SECRET,
      ADMIN_TOKEN_FILE: relative('.', tokenFile),
      IRIS_API_URL: elsewhere,
      XRESERVE_API_URL: elsewhere,
    });
    onTestFinished(() => backend.stop());
    const { summary } = backend;
    const api = new Api(summary.apiUrl);
    await fetch(summary.switchesUrl, { method: 'POST', body: '{"reorg":true}' });

    const [burn, { address }] = [await burnForDeposit(summary), summary.accounts[1]];
    const headers = { authorization: `Bearer ${summary.client.key}`, 'content-type': 'application/json' };
    await api.request('/relay', { method: 'POST', headers, body: JSON.stringify({ ...burn, reference: 'order 7' }) });
    const keyless = await sendToArbitrum(summary, summary.accounts[1], address, 2_000_000n);
    const eventsOf = ({ txHash }) => events.filter(({ data }) => data.txHash === txHash);
    const storyOf = (one) => eventsOf(one).flatMap(({ type }) => /confirmed|reorged|final|remote/.exec(type) ?? []);
    const story = ['confirmed', 'reorged', 'confirmed', 'final'];
    await expect.poll(() => [burn, keyless].map(storyOf)).toEqual([[...story, 'remote'], story]);

    const own = eventsOf(burn);
    expect(own.map(({ sequence, reference }) => [sequence, reference])).toEqual(
      own.map((_, index) => [own[0].sequence + index, 'order 7']),
    );
    expect(own.at(-1).transfers).toMatchObject([{ outcome: 'forwarded', remoteAttestation: expect.any(Object) }]);
    const { clients } = await adminOf(api).read(`jobs/${burn.txHash}`);
    expect(clients).toEqual([{ client: summary.client.name, reference: 'order 7' }]);
    expect(strays).toEqual([]);
    for (const secret of [WEBHOOK_SECRET, ADMIN_TOKEN]) expect(backend.output.stdout).not.toContain(secret);
  });

  test.each([
    ['--source-port', 'the source chain'],
    ['--arbitrum-port', 'Arbitrum'],
  ])('names a taken port and its flag, %s', async (flag, user) => {
    const { port } = new URL(await serve(() => undefined));
    const { exited, output } = spawnBackend([flag, port]);
    expect(await exited).toBe(1);
    expect(output.stderr).toBe(`Port ${port}, for ${user}, is in use. Choose another with ${flag}.\n`);
  });

  test.each([
    [['--serve', '--router', 'v4'], 'forwarded, spec, relay-fee'],
    [['--serve', '--port', '70000'], 'Expected a port'],
    [['--fallback'], 'needs --serve'],
    [['wormhole'], 'cctp, hyperlane'],
    [['hyperlane', '--serve'], 'has no --serve'],
  ])('refuses %j', async (args, message) => {
    const failure = { code: 1, stderr: expect.stringContaining(message) };
    await expect(run(process.execPath, [join(ROOT, 'dist/main.js'), 'demo', ...args])).rejects.toMatchObject(failure);
  });
});
