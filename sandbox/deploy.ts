import { MaxUint256 } from 'ethers';
import { ACCOUNTS, type ChainName, CHAINS, REMOTE_DOMAIN, sandboxKey } from './addresses.js';
import type { Anvil } from './anvil.js';
import {
  batch,
  type Call,
  gateway,
  hookExecutor,
  hookTarget,
  hookWrapper,
  priceFeed,
  routers,
  StandIn,
  tokenMessenger,
  tokenMinter,
  transmitter,
  vault,
  xReserve,
} from './contracts.js';

/** What the user holds on each chain at the start: a billion USDC. */
const USER_FUNDS = 1_000_000_000_000_000n;

/** Installs Circle's contracts and the wrappers. Ethereum also gets xReserve and the routers. */
export async function deploy(chain: Anvil, name: ChainName, attesters: string[]): Promise<void> {
  const token = new StandIn('Usdc', CHAINS[name].usdc);
  const remoteTokens = Object.values(CHAINS).flatMap((other) => (other.usdc === token.address ? [] : other.usdc));
  const allRouters = name === 'ethereum' ? Object.values(routers) : [];
  const reserve = name === 'ethereum' ? [xReserve, gateway, hookExecutor, priceFeed] : [];
  const circle = [token, transmitter, tokenMessenger, tokenMinter];
  await install(chain, [batch, ...circle, vault, hookWrapper, hookTarget, ...reserve, ...allRouters]);
  await run(
    chain,
    ACCOUNTS.deployer,
    batch.call('execute', [
      transmitter.call('initialize', CHAINS[name].domain, attesters),
      tokenMessenger.call(
        'initialize',
        transmitter.address,
        tokenMinter.address,
        token.address,
        remoteTokens,
        ACCOUNTS.feeRecipient,
      ),
      vault.call('initialize', transmitter.address),
      hookWrapper.call('initialize', transmitter.address, sandboxKey('relayer 0').address),
      ...(name === 'ethereum' ? [xReserve.call('initialize', token.address, gateway.address, REMOTE_DOMAIN)] : []),
      ...allRouters.map((router) =>
        router.call('initialize', transmitter.address, xReserve.address, token.address, ACCOUNTS.operator),
      ),
    ]),
  );
}

/** Gives the user and the batching contract USDC to burn. */
export async function fundBurners(chain: Anvil, name: ChainName): Promise<void> {
  const token = new StandIn('Usdc', CHAINS[name].usdc);
  const approval = token.call('approve', tokenMessenger.address, MaxUint256);
  const mints = [ACCOUNTS.user, batch.address].map((account) => token.call('mint', account, USER_FUNDS));
  await run(chain, ACCOUNTS.deployer, batch.call('execute', [...mints, approval]));
  await run(chain, ACCOUNTS.user, approval);
}

async function install(chain: Anvil, contracts: StandIn[]): Promise<void> {
  await Promise.all(contracts.map(({ address, artifact }) => chain.rpc('anvil_setCode', address, artifact.code)));
}

async function run(chain: Anvil, from: string, call: Call): Promise<void> {
  const receipt = await chain.transact({ from, ...call, gas: 2_000_000 });
  if (receipt.status !== '0x1') throw new Error('The sandbox contracts failed to initialise');
}
