import { MaxUint256 } from 'ethers';
import { ACCOUNTS, ETHEREUM, REMOTE_DOMAIN, SOURCE } from './addresses.js';
import type { Anvil } from './anvil.js';
import {
  batch,
  type Call,
  routers,
  sourceUsdc,
  type StandIn,
  tokenMessenger,
  transmitter,
  usdc,
  xReserve,
} from './contracts.js';

/** What the user holds on the source chain at the start: a billion USDC. */
const USER_FUNDS = 1_000_000_000_000_000n;

export async function deployEthereum(chain: Anvil, attesters: string[]): Promise<void> {
  const allRouters = Object.values(routers);
  await install(chain, [batch, usdc, transmitter, tokenMessenger, xReserve, ...allRouters]);
  await run(
    chain,
    ACCOUNTS.deployer,
    batch.call('execute', [
      transmitter.call('initialize', ETHEREUM.domain, attesters),
      tokenMessenger.call('initialize', transmitter.address, usdc.address, sourceUsdc.address, ACCOUNTS.feeRecipient),
      xReserve.call('initialize', usdc.address, REMOTE_DOMAIN),
      ...allRouters.map((router) =>
        router.call('initialize', transmitter.address, xReserve.address, usdc.address, ACCOUNTS.operator),
      ),
    ]),
  );
}

export async function deploySource(chain: Anvil, attesters: string[]): Promise<void> {
  const approval = sourceUsdc.call('approve', tokenMessenger.address, MaxUint256);
  await install(chain, [batch, sourceUsdc, transmitter, tokenMessenger]);
  await run(
    chain,
    ACCOUNTS.deployer,
    batch.call('execute', [
      transmitter.call('initialize', SOURCE.domain, attesters),
      tokenMessenger.call('initialize', transmitter.address, sourceUsdc.address, usdc.address, ACCOUNTS.feeRecipient),
      sourceUsdc.call('mint', ACCOUNTS.user, USER_FUNDS),
      sourceUsdc.call('mint', batch.address, USER_FUNDS),
      approval,
    ]),
  );
  await run(chain, ACCOUNTS.user, approval);
}

async function install(chain: Anvil, contracts: StandIn[]): Promise<void> {
  await Promise.all(contracts.map(({ address, artifact }) => chain.rpc('anvil_setCode', address, artifact.code)));
}

async function run(chain: Anvil, from: string, call: Call): Promise<void> {
  const receipt = await chain.transact({ from, ...call, gas: 1_000_000 });
  if (receipt.status !== '0x1') throw new Error('The sandbox contracts failed to initialise');
}
