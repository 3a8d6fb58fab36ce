// OP's real messenger, inbox and Drippie on a plain anvil, with the stand-in tank and a target.
// It shares no code with the service, so that it can judge it.
import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { AbiCoder, concat, getAddress, getCreateAddress, Interface, keccak256, toBeHex, toQuantity } from 'ethers';
import { packed } from '../../scripts/packed.js';

const SUPERSIM = 'supersim@0.1.0-alpha.58';
const PERIPHERY = '@eth-optimism/contracts-periphery@1.0.8';

export const INBOX = '0x4200000000000000000000000000000000000022';
export const MESSENGER = '0x4200000000000000000000000000000000000023';
export const GAS_TANK = getAddress('0x00000000000000000000000000000000006a57ac');
export const TARGET = getAddress('0x00000000000000000000000000000000007a26e7');

// anvil's first accounts: funded, and it signs for them.
export const OWNER = '0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266';
export const USER = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8';
export const OUTSIDER = '0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC';
export const PROVIDER = '0x90F79bf6EB2c4f870365E785982E1f101E93b906';

const coder = AbiCoder.defaultAbiCoder();
const standIns = createRequire(import.meta.url)('#dist/sandbox/contracts.json').contracts;

export const messengerAbi = new Interface([
  'function sendMessage(uint256 destination, address target, bytes message)',
  'function resendMessage(uint256 destination, uint256 nonce, address sender, address target, bytes message)',
  'function relayMessage((address origin, uint256 blockNumber, uint256 logIndex, uint256 timestamp, uint256 chainId) id, bytes sentMessage)',
  'function successfulMessages(bytes32) view returns (bool)',
  'event SentMessage(uint256 indexed destination, address indexed target, uint256 indexed nonce, address sender, bytes message)',
  'event RelayedMessage(uint256 indexed source, uint256 indexed nonce, bytes32 indexed messageHash, bytes32 returnDataHash)',
]);
const inboxAbi = new Interface([
  'function calculateChecksum((address origin, uint256 blockNumber, uint256 logIndex, uint256 timestamp, uint256 chainId) id, bytes32 msgHash) view returns (bytes32)',
]);
export const tankAbi = new Interface(standIns.GasTank.abi);
export const targetAbi = new Interface(standIns.InteropTarget.abi);

/** What a message can ask of the target. */
export const calls = {
  ping: (tag = 0) => targetAbi.encodeFunctionData('ping', [tag]),
  /** Reverts with these bytes until `setMended(true)`. */
  fail: (bytes = '0x') => targetAbi.encodeFunctionData('fail', [bytes]),
  burn: (gas) => targetAbi.encodeFunctionData('burn', [gas]),
  /** Sends each `[destination, data]` on to the target there. */
  send: (...messages) => targetAbi.encodeFunctionData('send', [messages.map(([to, data]) => [to, TARGET, data])]),
};

/** The runtime code by address, read from the genesis inside supersim's binary, which is never run. */
async function predeploys() {
  const folder = await packed(SUPERSIM);
  const kept = join(folder, 'predeploys.json');
  if (existsSync(kept)) return JSON.parse(await readFile(kept, 'utf8'));
  const binary = await readFile(join(folder, 'bin/supersim'));
  const codeOf = (proxy) => {
    const at = binary.indexOf(`"${'c0d3'.repeat(9)}${proxy.slice(-4)}": {`);
    const code = at >= 0 && /"code": "(0x[0-9a-f]+)"/.exec(binary.toString('latin1', at, at + 65_536))?.[1];
    if (!code) throw new Error(`${SUPERSIM} has no implementation for ${proxy}`);
    return code;
  };
  const codes = { [INBOX]: codeOf(INBOX), [MESSENGER]: codeOf(MESSENGER) };
  const scratch = `${kept}.${crypto.randomUUID()}`;
  await writeFile(scratch, JSON.stringify(codes));
  await rename(scratch, kept);
  return codes;
}

function contractOn(anvil, address, abi, from) {
  return {
    address,
    abi,
    /** Ready for `anvil.transact` or `anvil.send`. */
    call: (name, ...values) => ({ from, to: address, data: abi.encodeFunctionData(name, values) }),
    async read(name, ...values) {
      const result = await anvil.rpc('eth_call', { to: address, data: abi.encodeFunctionData(name, values) }, 'latest');
      return abi.decodeFunctionResult(name, result)[0];
    },
    /** Every such event on the chain, oldest first: its log, with `args`. */
    async events(name) {
      const logs = await anvil.rpc('eth_getLogs', {
        address,
        topics: [abi.getEvent(name).topicHash],
        fromBlock: '0x0',
      });
      return logs.map((log) => ({ ...log, args: abi.parseLog(log).args }));
    },
  };
}

/** Each helper sees its transaction mined. Nothing here checks that a relayed log exists: that is a sequencer's job. */
export async function deployInterop(anvil) {
  const chainId = Number(await anvil.rpc('eth_chainId'));
  const codes = { ...(await predeploys()), [GAS_TANK]: standIns.GasTank.code, [TARGET]: standIns.InteropTarget.code };
  for (const [address, code] of Object.entries(codes)) await anvil.rpc('anvil_setCode', address, code);
  // So that no reorg or read at a block reaches back to before the code.
  await anvil.mine();

  const inbox = contractOn(anvil, INBOX, inboxAbi, USER);
  const messenger = contractOn(anvil, MESSENGER, messengerAbi, USER);
  const tank = contractOn(anvil, GAS_TANK, tankAbi, PROVIDER);
  const target = contractOn(anvil, TARGET, targetAbi, USER);

  /** A log of this chain as another chain's inbox names it. */
  async function emissionOf(log) {
    const timestamp = log.blockTimestamp ?? (await anvil.rpc('eth_getBlockByHash', log.blockHash, false)).timestamp;
    const place = {
      blockNumber: Number(log.blockNumber),
      logIndex: Number(log.logIndex),
      timestamp: Number(timestamp),
    };
    return { id: { origin: log.address, ...place, chainId }, payload: concat([...log.topics, log.data]) };
  }

  /** The messages among a receipt's logs. */
  function messagesIn({ logs }) {
    const sent = logs.filter(({ topics }) => topics[0] === messengerAbi.getEvent('SentMessage').topicHash);
    return Promise.all(
      sent.map(async (log) => {
        const { destination, nonce, sender, target, message: data } = messengerAbi.parseLog(log).args;
        const types = ['uint256', 'uint256', 'uint256', 'address', 'address', 'bytes'];
        const hash = keccak256(coder.encode(types, [destination, chainId, nonce, sender, target, data]));
        return {
          hash,
          destination,
          nonce,
          sender,
          target,
          data,
          txHash: log.transactionHash,
          ...(await emissionOf(log)),
        };
      }),
    );
  }

  async function asOutsider(call, { id, payload }) {
    const place = [
      toBeHex(id.chainId, 8),
      toBeHex(id.blockNumber, 8),
      toBeHex(id.timestamp, 8),
      toBeHex(id.logIndex, 4),
    ];
    const storageKeys = [
      concat(['0x01000000', ...place]),
      await inbox.read('calculateChecksum', id, keccak256(payload)),
    ];
    return anvil.transact({ ...call, from: OUTSIDER, accessList: [{ address: INBOX, storageKeys }] });
  }

  const emit = async (call) => messagesIn(await anvil.transact(call));
  return {
    chainId,
    messenger,
    tank,
    target,
    messagesIn,
    send: async (destination, data = calls.ping(), to = TARGET) =>
      (await emit(messenger.call('sendMessage', destination, to, data)))[0],
    /** Each `[destination, data]`, in one transaction. */
    sendMany: (messages) => emit({ from: USER, to: TARGET, data: calls.send(...messages) }),
    resend: async ({ destination, nonce, sender, target, data }) =>
      (await emit(messenger.call('resendMessage', destination, nonce, sender, target, data)))[0],
    deposit: (wei, provider = PROVIDER) =>
      anvil.transact({ ...tank.call('deposit', provider), value: toQuantity(wei) }),
    authorize: (hashes, provider = PROVIDER) =>
      anvil.transact({ ...tank.call('authorizeClaim', hashes), from: provider }),
    /** As an outsider, on the destination. With `{ provider, chainId }` it goes through the tank. */
    relay: (message, payer) =>
      asOutsider(
        payer
          ? tank.call('relayMessage', message.id, message.payload, payer.provider, payer.chainId)
          : messenger.call('relayMessage', message.id, message.payload),
        message,
      ),
    /** The tank's receipt for a message that was relayed on this chain. */
    async receiptOf({ hash }) {
      return emissionOf((await tank.events('RelayedMessageGasReceipt')).find(({ args }) => args.messageHash === hash));
    },
    /** As an outsider, on the provider's chain. */
    claim: (receipt) => asOutsider(tank.call('claim', receipt.id, receipt.payload), receipt),
    isRelayed: ({ hash }) => messenger.read('successfulMessages', hash),
  };
}

/** The real Drippie and CheckBalanceLow, owned by OWNER. */
export async function deployDrippie(anvil) {
  async function deploy(path, ...args) {
    const file = join(await packed(PERIPHERY), 'artifacts/contracts/universal/drippie', path);
    const artifact = JSON.parse(await readFile(file, 'utf8'));
    const abi = new Interface(artifact.abi);
    const nonce = await anvil.rpc('eth_getTransactionCount', OWNER, 'latest');
    await anvil.transact({ from: OWNER, data: artifact.bytecode + abi.encodeDeploy(args).slice(2) });
    return contractOn(anvil, getCreateAddress({ from: OWNER, nonce }), abi, OWNER);
  }
  const drippie = await deploy('Drippie.sol/Drippie.json', OWNER);
  const check = await deploy('dripchecks/CheckBalanceLow.sol/CheckBalanceLow.json');
  const ACTIVE = 2;
  return {
    ...drippie,
    check,
    fund: (wei) => anvil.transact({ from: OWNER, to: drippie.address, value: toQuantity(wei) }),
    /** An active drip of `value` wei for a wallet that has less than `threshold`. */
    async createDrip(wallet, { threshold, value, interval = 1, name = `xrelay:${getAddress(wallet)}` }) {
      const checkparams = coder.encode(['address', 'uint256'], [wallet, threshold]);
      const actions = [{ target: wallet, data: '0x', value }];
      const config = { reentrant: false, interval, dripcheck: check.address, checkparams, actions };
      await anvil.transact(drippie.call('create', name, config));
      await anvil.transact(drippie.call('status', name, ACTIVE));
    },
  };
}
