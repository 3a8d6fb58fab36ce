import { chmod, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { JsonRpcProvider, NonceManager, Wallet } from 'ethers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { callRpc } from '../../sandbox/rpc.js';
import { buildDeposit, waitForRelay, Xrelay } from '../../sdk/src/index.js';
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

async function deposit({ apiUrl, source, remoteDomain, accounts: [{ address, privateKey }] }) {
  const provider = new JsonRpcProvider(source.rpcUrl, undefined, { pollingInterval: 100 });
  onTestFinished(() => provider.destroy());
  const wallet = new NonceManager(new Wallet(privateKey, provider));
  const xrelay = new Xrelay(apiUrl);
  const quote = await xrelay.quote({ sourceDomain: source.domain, remoteDomain, amount: 1_000_000n });
  const built = buildDeposit(quote, { usdc: source.usdc, fallbackRecipient: address, remoteRecipient: address });
  await (await wallet.sendTransaction(built.approve)).wait();
  const { hash } = await (await wallet.sendTransaction(built.burn)).wait();
  const burn = { sourceDomain: source.domain, txHash: hash };
  await xrelay.relay(burn);
  return { xrelay, burn };
}

describe('demo --serve', () => {
  test('obeys its switches, and leaves nothing behind after Ctrl-C', async () => {
    const TMPDIR = await tempFolder();
    // Under root, PostgreSQL runs as another user.
    await chmod(TMPDIR, 0o755);
    const backend = await startBackend(['--slow-attestation', '600', '--fallback', '--hold'], { TMPDIR });
    onTestFinished(() => backend.stop());
    const { summary } = backend;
    const chainIds = [summary.source, summary.ethereum].map(({ rpcUrl }) => callRpc(rpcUrl, 'eth_chainId', []));
    expect((await Promise.all(chainIds)).map(Number)).toEqual([31338, 31337]);

    const set = async (body) => (await fetch(summary.switchesUrl, { method: 'POST', body })).json();
    expect(await set('{"fallbak":true}')).toEqual({ error: expect.stringContaining('fallbak') });
    expect(await set('hold')).toEqual({ error: expect.stringContaining('JSON body') });

    await expect(deposit(summary)).rejects.toThrow('not accepting this deposit: funds');
    await set('{"hold":false}');
    const request = { sourceDomain: summary.source.domain, remoteDomain: summary.remoteDomain, amount: 1_000_000n };
    await expect.poll(() => new Xrelay(summary.apiUrl).quote(request)).toMatchObject({ accepting: true });
    const { xrelay, burn } = await deposit(summary);
    await set('{"hold":true}');
    const waitingFor = async () => (await xrelay.transfers(burn)).waitingFor?.code;
    await expect.poll(waitingFor).toBe('attestation');
    expect(await set('{"attestationSeconds":0}')).toEqual({ attestationSeconds: 0, fallback: true, hold: true });
    await expect.poll(waitingFor).toBe('funds');
    await set('{"hold":false}');
    expect(await waitForRelay(xrelay, burn, { intervalMs: 100 })).toMatchObject({ outcome: 'fallback' });

    const processes = await descendantsOf(backend.child.pid);
    expect((await stillRunning(processes)).join()).toMatch(/anvil.*postgres/);
    expect(await backend.stop('SIGINT')).toBe(0);
    await expect.poll(() => stillRunning(processes)).toEqual([]);
    expect(await readdir(TMPDIR)).toEqual([]);
    expect(backend.output).toEqual({ stdout: `${JSON.stringify(summary)}\n`, stderr: '' });
  });

  test('names a taken port and its flag', async () => {
    const { port } = new URL(await serve(() => undefined));
    const { exited, output } = spawnBackend(['--source-port', port]);
    expect(await exited).toBe(1);
    expect(output.stderr).toBe(`Port ${port}, for the source chain, is in use. Choose another with --source-port.\n`);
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
