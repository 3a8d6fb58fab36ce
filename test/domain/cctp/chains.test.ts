import * as bridgeKit from '@circle-fin/bridge-kit/chains';
import { expect, it } from 'vitest';
import { KNOWN_CHAINS, NOT_FORWARDED_TO } from '../../../src/domain/cctp/chains.js';

/** Bridge Kit gives Unichain's gas token as UNI. The chain charges ETH, as viem and Hyperlane's registry say. */
const GAS_TOKEN_CORRECTIONS = { 10: 'ETH' };

const circles = Object.values(bridgeKit).filter((chain) => chain.type === 'evm' && chain.cctp?.contracts.v2);

it("has exactly the EVM chains of Circle's Bridge Kit, 25 on each network", () => {
  expect(new Set(KNOWN_CHAINS.keys())).toEqual(new Set(circles.map(({ chainId }) => chainId)));
  expect(KNOWN_CHAINS.size).toBe(50);
});

it.each(circles)('agrees with Bridge Kit on $name', ({ chainId, isTestnet, usdcAddress, nativeCurrency, cctp }) => {
  expect(KNOWN_CHAINS.get(chainId)).toMatchObject({
    isTestnet,
    domain: cctp.domain,
    usdc: usdcAddress.toLowerCase(),
    transmitter: cctp.contracts.v2.messageTransmitter.toLowerCase(),
    tokenMessenger: cctp.contracts.v2.tokenMessenger.toLowerCase(),
  });
  // A testnet's token may have a name of its own, which the table does not keep.
  if (isTestnet) return;
  expect(KNOWN_CHAINS.get(chainId).gasToken).toBe(GAS_TOKEN_CORRECTIONS[cctp.domain] ?? nativeCurrency.symbol);
  expect(NOT_FORWARDED_TO.includes(cctp.domain)).toBe(!cctp.forwarderSupported.destination);
});
