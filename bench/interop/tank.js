import { setTimeout as sleep } from 'node:timers/promises';
import { AbiCoder, keccak256, parseEther } from 'ethers';
import { sandboxKey } from '#dist/sandbox/addresses.js';
import { calls, GAS_TANK, TARGET } from '../../test/support/interop-contracts.js';
import { stopwatch } from '../hyperlane/cpu.js';
import { keeping } from '../hyperlane/stage.js';
import { peakMemory } from '../relay/stage.js';
import { BLOCK_MS, queueMessages } from './blocks.js';
import { serveFile, startChain } from './stage.js';

const CHAIN_IDS = [901, 902, 903, 904];
/** This is the default of MAX_IN_FLIGHT_PER_WALLET, and so the most that one wallet can have in a block. */
const IN_FLIGHT = 16;
const HASH_FIELDS = ['uint256', 'uint256', 'uint256', 'address', 'address', 'bytes'];

const pool = (name, length) => Array.from({ length }, (_, index) => sandboxKey(`bench ${name} ${index}`));
const keysOf = (wallets) => wallets.map(({ privateKey }) => privateKey);

/** Puts messages and their authorization in the source's pool, and gives their hashes. They are its first messages. */
async function queuePaid(source, destination, count) {
  await queueMessages({ source, destination }, count);
  const hashes = Array.from({ length: count }, (_, nonce) => {
    const fields = [destination.chainId, source.chainId, nonce, TARGET, TARGET, calls.ping(nonce)];
    return keccak256(AbiCoder.defaultAbiCoder().encode(HASH_FIELDS, fields));
  });
  await source.anvil.send({ ...source.tank.call('authorizeClaim', hashes), gas: 100_000 + 30_000 * count });
  return hashes;
}

/** Gives the message hashes of one kind of the tanks' events, in the latest block of each chain. */
async function latestHashes(chains, name) {
  const inLatestBlock = ({ anvil, tank }) =>
    anvil.rpc('eth_getLogs', { address: GAS_TANK, topics: [tank.abi.getEvent(name).topicHash] });
  return (await Promise.all(chains.map(inLatestBlock))).flat().map(({ topics }) => topics[1]);
}

/**
 * Four chains in a ring each send the next a burst that a tank on the sending chain pays for. So every chain is a
 * source and a destination, and takes claims. The burst would fill the relay wallets for `blocks` blocks.
 */
export const tankPaid = ({ wallets, blocks }) =>
  keeping(async (keep) => {
    const [relayers, claimers] = [pool('relay', wallets), pool('claim', wallets)];
    const chains = [];
    for (const chainId of CHAIN_IDS) {
      const chain = await startChain(keep, chainId, 500_000_000, [...relayers, ...claimers]);
      await chain.deposit(parseEther('100'));
      chains.push(chain);
    }
    const entry = ({ chainId, anvil }) => [
      `chain-${chainId}`,
      { chainId, rpc: anvil.url, interop: { gasTank: GAS_TANK } },
    ];
    const interop = { relayKeys: keysOf(relayers), claimKeys: keysOf(claimers) };
    const { pid, postgresPid, logs } = await serveFile(keep, {
      chains: Object.fromEntries(chains.map(entry)),
      interop,
    });

    const perChain = wallets * IN_FLIGHT * blocks;
    const queue = (source, at) => queuePaid(source, chains[(at + 1) % chains.length], perChain);
    const sent = (await Promise.all(chains.map(queue))).flat();
    const mine = () => Promise.all(chains.map(({ anvil }) => anvil.mine()));
    await mine();
    const anvils = Object.fromEntries(chains.map(({ chainId, anvil }) => [`anvil ${chainId}`, anvil.pid]));
    const read = stopwatch({ xrelay: pid, PostgreSQL: postgresPid, ...anvils });
    const timed = await mineUntilClaimed(chains, mine, sent, (5 * blocks + 10) * BLOCK_MS);
    const errors = logs.filter(({ level }) => level === 'error').map(({ msg }) => msg);
    const ceiling = (chains.length * wallets * IN_FLIGHT * 1000) / BLOCK_MS;
    return { ...timed, ceiling, errors, cpu: read().cpu, memory: await peakMemory(pid) };
  });

/** Mines every 2 s until the chains show a receipt and a claim for each message. Throws if that takes over `limitMs`. */
async function mineUntilClaimed(chains, mine, sent, limitMs) {
  const [unrelayed, unclaimed] = [new Set(sent), new Set(sent)];
  const [perBlock, claimsPerBlock] = [[], []];
  const startedAt = performance.now();
  const elapsed = () => performance.now() - startedAt;
  let relayedMs;
  for (let slot = 0; unclaimed.size > 0;) {
    if (elapsed() > limitMs)
      throw new Error(`${unrelayed.size} messages are not relayed, and ${unclaimed.size} not claimed`);
    slot = Math.max(slot + 1, Math.ceil(elapsed() / BLOCK_MS));
    await sleep(slot * BLOCK_MS - elapsed());
    await mine();
    const tick = async (name, open) => (await latestHashes(chains, name)).filter((hash) => open.delete(hash)).length;
    perBlock.push(await tick('RelayedMessageGasReceipt', unrelayed));
    claimsPerBlock.push(await tick('Claimed', unclaimed));
    if (unrelayed.size === 0) relayedMs ??= elapsed();
  }
  const [count, seconds] = [sent.length, relayedMs / 1000];
  const blocksBehind = perBlock.length - 1 - perBlock.findLastIndex((relays) => relays > 0);
  return { count, seconds, rate: count / seconds, perBlock, claimsPerBlock, blocksBehind };
}
