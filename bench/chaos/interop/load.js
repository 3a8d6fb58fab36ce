import { AbiCoder, getAddress, id, keccak256, parseUnits } from 'ethers';
import { calls, MESSENGER, TARGET, targetAbi, USER } from '../../../test/support/interop-contracts.js';

/** The same code as TARGET, but not sponsored. */
export const PAID_TARGET = getAddress('0x000000000000000000000000000000000000fa1d');

const MESSAGE_NONCE = id('messageNonce()').slice(0, 10);
const HASHED = ['uint256', 'uint256', 'uint256', 'address', 'address', 'bytes'];
/** First in its block, so that no nested message takes the nonces that the hashes were made with. */
const FIRST = { tip: parseUnits('1000', 'gwei'), gas: 1_000_000 };

const sendAll = (messages) => targetAbi.encodeFunctionData('send', [messages]);

/** Each chain sends the other sponsored and tank-paid messages in one new block. A third of them are answered. */
export async function sendMessages({ chains, miner, mine, fleet }, step, signal) {
  // On a slow machine the faults would otherwise all strike while no replica is up.
  await fleet.request('/health/ready', {}, signal);
  return miner.inTurn(async () => {
    await Promise.all([chains, chains.toReversed()].map(([from, to]) => sendFrom(from, to, step)));
    await mine();
  });
}

async function sendFrom(from, to, step) {
  const messages = [PAID_TARGET, TARGET, PAID_TARGET, TARGET].map((target, index) => {
    const ping = calls.ping(4 * step + index);
    return [to.chainId, target, (step + index) % 3 === 0 ? sendAll([[from.chainId, target, ping]]) : ping];
  });
  const nonce = BigInt(await from.anvil.rpc('eth_call', { to: MESSENGER, data: MESSAGE_NONCE }, 'latest'));
  const paid = messages.flatMap(([destination, target, data], index) => {
    const fields = [destination, from.chainId, nonce + BigInt(index), TARGET, target, data];
    return target === PAID_TARGET ? keccak256(AbiCoder.defaultAbiCoder().encode(HASHED, fields)) : [];
  });
  // In one block, so that a reorg never leaves a message without its authorization.
  await from.anvil.send({ from: USER, to: TARGET, data: sendAll(messages), ...FIRST });
  await from.anvil.send({ ...from.tank.call('authorizeClaim', paid), ...FIRST });
}
