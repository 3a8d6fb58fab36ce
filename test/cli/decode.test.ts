import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { solidityPackedKeccak256 } from 'ethers';
import { expect, it } from 'vitest';
import { attest, ATTESTERS } from '../../sandbox/attesters.js';
import { burnMessage, forwardHook, genericMessage, toBytes32 as word, v1BurnMessage } from '../../sandbox/messages.js';

const MAIN = fileURLToPath(new URL('../../dist/main.js', import.meta.url));

/** With no variables at all: decoding needs no configuration. */
const decode = (...args) =>
  new Promise((resolve) => {
    execFile(process.execPath, [MAIN, 'decode', ...args], { env: {} }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });

const HEADER = {
  version: 1,
  sourceDomain: 6,
  destinationDomain: 3,
  nonce: word(0xa1),
  sender: word(0xa2),
  recipient: word(0xa3),
  destinationCaller: word(0xa4),
  minFinalityThreshold: 1000,
  finalityExecuted: 2000,
};
const BURN = {
  bodyVersion: 1,
  burnToken: word(0xb1),
  mintRecipient: word(0xb2),
  amount: 2n ** 200n + 1n,
  messageSender: word(0xb3),
  maxFee: 500n,
  feeExecuted: 100n,
  expirationBlock: 42n,
  hookData: '0xc0ffee',
};
const transferId = solidityPackedKeccak256(['uint32', 'bytes32'], [6, HEADER.nonce]);
const signers = ATTESTERS.map(({ address }) => address);
const message = burnMessage({ ...HEADER, ...BURN });

it('prints each field on a line, and then the signers', async () => {
  const { code, stdout, stderr } = await decode(message, '--attestation', attest(message));
  const fields = Object.entries({ ...HEADER, ...BURN, transferId }).map(([name, value]) => `${name} ${value}`);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout.replace(/ +/g, ' ')).toBe([...fields, `signers ${signers[0]}`, ` ${signers[1]}`, ''].join('\n'));
});

it('prints JSON with large integers as strings, from hex pasted in any form', async () => {
  const pasted = ` "${message.slice(2).toUpperCase().replace(/.{80}/g, '$&\r\n')}"\n`;
  const { stdout } = await decode('--json', pasted, '--attestation', attest(message).slice(2));
  const numbers = { amount: String(BURN.amount), maxFee: '500', feeExecuted: '100', expirationBlock: '42' };
  expect(JSON.parse(stdout)).toEqual({ ...HEADER, ...BURN, ...numbers, transferId, signers });
});

it.each([
  ['forwarded', '0'],
  ['relay-fee', '9'],
])("prints the forward parameters in the %s router's hookData", async (variant, relayMaxFee) => {
  const fallbackRecipient = `0x${'ab'.repeat(20)}`;
  const forward = { fallbackRecipient, remoteDomain: 7, remoteRecipient: word(8), maxFee: '5', hookData: '0xee' };
  const hookData = forwardHook(variant, { ...forward, maxFee: 5n, relayMaxFee: 9n });
  const [json, text] = await Promise.all([['--json'], []].map((args) => decode(burnMessage({ hookData }), ...args)));
  expect(JSON.parse(json.stdout).forward).toEqual({ ...forward, relayMaxFee });
  expect(text.stdout).toMatch(/^forward.remoteDomain +7$/m);
});

it.each([
  ['short', word(7)],
  ['long', `0x${'ee'.repeat(300)}`],
])('prints a %s body that is no burn as it is', async (_name, messageBody) => {
  const { stdout } = await decode(genericMessage(HEADER, messageBody), '--json');
  expect(JSON.parse(stdout)).toEqual({ ...HEADER, messageBody, transferId });
});

it.each([
  ['text', ['hello'], /not hex/],
  ['a cut message', [message.slice(0, 100)], /too short/],
  ['a v1 message', [v1BurnMessage(), '--json'], /CCTP v1/],
  ['a pending attestation', [message, '--attestation', 'PENDING'], /attestation is not hex/],
  ['a cut attestation', [message, '--attestation', attest(message).slice(0, -2)], /129 bytes/],
  ['a signature of zeros', [message, '--attestation', '00'.repeat(65)], /signature 1 /],
  ['no message', [], /missing required argument/],
])('refuses %s with a reason and no stack', async (_name, args, reason) => {
  const { code, stdout, stderr } = await decode(...args);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toMatch(reason);
  expect(stderr).not.toMatch(/^\s+at /m);
});
