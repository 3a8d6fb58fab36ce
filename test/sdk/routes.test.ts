import { dataSlice, id } from 'ethers';
import { expect, test } from 'vitest';
import { ACCOUNTS, CANTON_PARTY, CONTRACTS, REMOTE_DOMAIN, SOURCE } from '../../sandbox/addresses.js';
import { hookFor, ROUTE_OF } from '../../sandbox/destination.js';
import { toBytes32 } from '../../sandbox/messages.js';
import { buildClaim, buildDeposit, buildTransfer, waitForRelay, Xrelay } from '../../sdk/src/index.js';
import { configFile } from '../support/chains.js';
import { createRig, INTERVAL_MS } from '../support/rig.js';

const { user, payee, outsider } = ACCOUNTS;
const MIN_AMOUNT = 1_000_000n;

test('on every kind of route, a built burn arrives as quoted and a held one can be claimed', async () => {
  const { world, start } = await createRig();
  const [source, arbitrum] = await Promise.all([world.source(), world.chain('arbitrum')]);
  const terms = { chains: ['arbitrum'], allow: { senders: [user] } };
  const { service, api } = await start({
    MIN_AMOUNT: String(MIN_AMOUNT),
    CONFIG_FILE: await configFile({
      chains: { arbitrum: { chainId: arbitrum.chainId, rpc: [arbitrum.anvil.url], pollIntervalMs: INTERVAL_MS } },
      cctp: {
        routes: {
          payouts: { ...ROUTE_OF.mint, ...terms, chains: ['ethereum', 'arbitrum'] },
          vault: { ...ROUTE_OF.wrapper, ...terms },
          hooks: { ...ROUTE_OF['hook-wrapper'], ...terms },
        },
      },
    }),
  });
  const xrelay = new Xrelay(service.url);
  const routes = await xrelay.routes();
  expect(routes.map(({ name }) => name)).toEqual(['default', 'payouts', 'vault', 'hooks']);

  const wait = (burn) => waitForRelay(xrelay, burn, { intervalMs: INTERVAL_MS });
  const request = { sourceDomain: SOURCE.domain, destinationDomain: arbitrum.domain, amount: 5_000_000n };
  async function send({ approve, burn }) {
    await source.transact({ from: user, ...approve });
    return { sourceDomain: SOURCE.domain, txHash: (await source.transact({ from: user, ...burn })).transactionHash };
  }

  const stranger = await xrelay.routeQuote('payouts', { ...request, sender: outsider, recipient: payee });
  expect(() => buildTransfer(stranger, { recipient: payee })).toThrow(/not_allowed/);
  const elsewhere = xrelay.quote({ ...request, remoteDomain: REMOTE_DOMAIN });
  await expect(elsewhere).rejects.toMatchObject({ status: 400, message: expect.stringContaining('destinationDomain') });

  const tag = id('hook');
  const hook = { target: CONTRACTS.hookTarget, calldata: dataSlice(hookFor(tag), 20) };
  const ethereum = await world.chain('ethereum');
  const cases = [
    {
      name: 'payouts',
      build: (quote) => buildTransfer(quote, { recipient: payee }),
      outcome: 'minted',
      balance: () => arbitrum.balanceOf(payee),
    },
    {
      name: 'vault',
      build: (quote) => buildTransfer(quote, { hookData: toBytes32(payee) }),
      outcome: 'executed',
      balance: () => arbitrum.creditOf(payee),
    },
    {
      name: 'hooks',
      build: (quote) => buildTransfer(quote, { recipient: payee, hook }),
      outcome: 'executed',
      balance: () => arbitrum.balanceOf(payee),
      onlySender: 'owner',
    },
    {
      name: 'default',
      chain: ethereum,
      build: (quote) => buildDeposit(quote, { recipient: CANTON_PARTY, fallbackRecipient: payee }),
      outcome: 'forwarded',
      balance: () => ethereum.balanceOf(CONTRACTS.xReserve),
    },
  ];
  for (const { name, chain = arbitrum, build, outcome, balance, onlySender = null } of cases) {
    const before = await balance();
    const asked = { ...request, destinationDomain: chain.domain, remoteDomain: REMOTE_DOMAIN, sender: user };
    const quote = await xrelay.routeQuote(name, { ...asked, speed: 'standard' });
    const job = await wait(await send(build(quote)));
    expect(job).toMatchObject({ status: 'confirmed', outcome, transfers: [{ route: name }] });
    expect(await balance()).toBe(before + BigInt(quote.amountReceived));

    // A burn under the minimum is held, so only the claim can deliver it.
    const small = MIN_AMOUNT - 1n;
    const held = await send(build({ ...quote, amount: String(small) }));
    await xrelay.relay(held);
    await api.waitsFor(held, 'below_minimum');
    const reply = await fetch(`${world.iris.url}/v2/messages/${held.sourceDomain}?transactionHash=${held.txHash}`);
    const { to, data, ...limits } = buildClaim(await reply.json(), { routes, routerVariant: quote.routerVariant });
    expect(limits).toEqual({ chainId: chain.chainId, onlySender });
    const from = onlySender ? world.relayer.address : outsider;
    if (onlySender) await chain.anvil.rpc('anvil_impersonateAccount', from);
    // An estimate would leave the hook without gas, since the wrapper succeeds either way.
    const { transactionHash } = await chain.anvil.transact({ from, to, data, gas: 1_000_000 });
    expect(await wait(held)).toMatchObject({ status: 'confirmed', ethTxHash: transactionHash });
    expect(await balance()).toBe(before + BigInt(quote.amountReceived) + small);
  }
  expect(await arbitrum.hookRuns(tag)).toBe(2);
});
