import { hexlify, id, toUtf8Bytes } from 'ethers';
import { expect, test } from 'vitest';
import { ACCOUNTS, CANTON_PARTY, CONTRACTS, REMOTE_DOMAIN, ROUTER_VARIANTS, SOURCE } from '../../sandbox/addresses.js';
import { xReserve } from '../../sandbox/contracts.js';
import { buildClaim, buildDeposit, waitForRelay, Xrelay } from '../../sdk/src/index.js';
import { INTERVAL_MS, startRig } from '../support/rig.js';

const ROUTE = { sourceDomain: SOURCE.domain, remoteDomain: REMOTE_DOMAIN };
const DEPOSIT = {
  usdc: CONTRACTS.sourceUsdc,
  fallbackRecipient: ACCOUNTS.fallbackRecipient,
  recipient: CANTON_PARTY,
  xReserveMaxFee: 777n,
};

/** What xReserve says that it was given in a transaction. */
async function depositIn(world, txHash) {
  const { logs } = await world.ethereum.receipt(txHash);
  const log = logs.find(({ address }) => address === CONTRACTS.xReserve.toLowerCase());
  return xReserve.abi.parseLog(log).args.toObject();
}

test.each(ROUTER_VARIANTS)(
  'on the %s router, a deposit arrives as quoted and a held one can be claimed',
  async (router) => {
    const { world, api, service } = await startRig({ RELAY_FEE: '250000', MIN_AMOUNT: '1000000' }, { router });
    world.iris.fast.feeBps = 1.3;
    const source = await world.source();
    const xrelay = new Xrelay(service.url);
    const wait = (burn) => waitForRelay(xrelay, burn, { intervalMs: INTERVAL_MS });

    let total = 0n;
    for (const speed of ['fast', 'standard']) {
      const quote = await xrelay.quote({ ...ROUTE, amount: 100_000_001n, speed });
      expect(quote.fees).toEqual({
        cctp: speed === 'fast' ? '14302' : '0',
        cctpExpected: speed === 'fast' ? '13001' : '0',
        relay: router === 'relay-fee' ? '250000' : '0',
        relayExpected: router === 'relay-fee' ? '250000' : '0',
      });
      const { approve, burn } = buildDeposit(quote, DEPOSIT);
      await source.transact({ from: ACCOUNTS.user, ...approve });
      const { transactionHash: txHash } = await source.transact({ from: ACCOUNTS.user, ...burn });

      const job = await wait({ ...ROUTE, txHash });
      expect(job).toMatchObject({ status: 'confirmed', outcome: 'forwarded' });
      // The part of the margin that Circle does not take arrives too.
      const value = BigInt(quote.amountReceived) + BigInt(quote.fees.cctp) - BigInt(quote.fees.cctpExpected);
      expect(await depositIn(world, job.ethTxHash)).toMatchObject({
        value,
        remoteDomain: BigInt(REMOTE_DOMAIN),
        remoteRecipient: id(CANTON_PARTY),
        maxFee: 777n,
        hookData: hexlify(toUtf8Bytes(CANTON_PARTY)),
      });
      total += value;
    }

    const small = await xrelay.quote({ ...ROUTE, amount: '999999' });
    expect(() => buildDeposit(small, DEPOSIT)).toThrow(/below_minimum/);
    const held = world.fabricate({ amount: 999_999n, forward: { relayMaxFee: 250_000n } });
    await xrelay.relay(held);
    await api.waitsFor(held, 'below_minimum');
    const [{ transferId }] = (await xrelay.transfers(held)).transfers;
    const reply = await fetch(`${world.iris.url}/v2/messages/${held.sourceDomain}?transactionHash=${held.txHash}`);
    const claim = buildClaim(await reply.json(), { ...small, transferId });
    const { transactionHash } = await world.ethereum.transact({ from: ACCOUNTS.outsider, ...claim });

    expect(await wait(held)).toMatchObject({ status: 'confirmed', outcome: 'forwarded', ethTxHash: transactionHash });
    expect(await world.audit.usdcBalance(CONTRACTS.xReserve)).toBe(total + 999_999n);
  },
);
