import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { getCreateAddress, Interface, zeroPadValue } from 'ethers';
import { packed } from '../../scripts/packed.js';

const CORE = '@hyperlane-xyz/core@5.8.3';
const OWNER = '0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266';
/** What the test paymaster asks for a dispatch. */
export const DISPATCH_FEE = 500_000n;

/** Read out of the generated factory, which cannot be imported without ethers 5. */
async function artifact(path) {
  const source = await readFile(join(await packed(CORE), `dist/factories/contracts/${path}__factory.js`), 'utf8');
  const abi = runInNewContext(/const _abi = (\[.*?\n\]);/s.exec(source)[1]);
  return { abi: new Interface(JSON.stringify(abi)), bytecode: /const _bytecode = "(0x\w+)"/.exec(source)[1] };
}

/** Hyperlane's real contracts on an anvil. Each call is `{ from, to, data, value }`, ready for `anvil.transact`. */
export async function deployHyperlane(anvil, domain) {
  async function deploy(path, ...args) {
    const { abi, bytecode } = await artifact(path);
    const nonce = await anvil.rpc('eth_getTransactionCount', OWNER, 'latest');
    await anvil.transact({ from: OWNER, data: bytecode + abi.encodeDeploy(args).slice(2) });
    const address = getCreateAddress({ from: OWNER, nonce });
    return {
      address,
      abi,
      call: (name, ...values) => ({ from: OWNER, to: address, data: abi.encodeFunctionData(name, values) }),
    };
  }
  const mailbox = await deploy('Mailbox', domain);
  const ism = await deploy('test/TestIsm');
  const merkleTreeHook = await deploy('hooks/MerkleTreeHook', mailbox.address);
  const paymaster = await deploy('test/TestInterchainGasPaymaster');
  const recipient = await deploy('test/TestRecipient');
  await anvil.transact(mailbox.call('initialize', OWNER, ism.address, paymaster.address, merkleTreeHook.address));

  const paying = (call, wei) => ({ ...call, value: `0x${wei.toString(16)}` });
  return {
    mailbox,
    paymaster,
    merkleTreeHook,
    recipient,
    /** The `hyperlane` key of a chain in xrelay.yaml. */
    config: {
      domain,
      mailbox: mailbox.address,
      interchainGasPaymaster: paymaster.address,
      merkleTreeHook: merkleTreeHook.address,
    },
    dispatch: (destination, body = '0x01', to = recipient.address) =>
      paying(mailbox.call('dispatch(uint32,bytes32,bytes)', destination, zeroPadValue(to, 32), body), DISPATCH_FEE),
    process: (message) => mailbox.call('process', '0x', message),
    payForGas: (id, destination, gas) =>
      paying(paymaster.call('payForGas', id, destination, gas, OWNER), 10n * BigInt(gas)),
    /** The bytes of each message that a transaction dispatched. */
    messagesIn: ({ logs }) =>
      logs.flatMap((log) =>
        log.topics[0] === mailbox.abi.getEvent('Dispatch').topicHash ? mailbox.abi.parseLog(log).args.message : [],
      ),
  };
}
