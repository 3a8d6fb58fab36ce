import { bech32, bech32m } from '@scure/base';
import { AbiCoder, concat, getBytes, hexlify, id, sha256, toBeHex, toUtf8Bytes, zeroPadValue } from 'ethers';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ACCOUNTS, CANTON_PARTY, CONTRACTS, ROUTERS } from '../../sandbox/addresses.js';
import { buildDeposit, DepositError, encodeHookData } from '../../sdk/src/index.js';
import { thrownBy } from './support.js';

const [CANTON, ALEO, STACKS, CARDANO, MIDEN, UNKNOWN] = [10001, 10002, 10003, 10004, 10007, 10099];
const [MAINNET, TESTNET, DEVELOPMENT] = [1, 11155111, 31337];
const SEEDED = { seed: 10001, numRuns: 100 };

const zeros = (length) => `0x${'00'.repeat(length)}`;
const utf8 = (text) => hexlify(toUtf8Bytes(text));
const encode = (codec, prefix, ...parts) => codec.encode(prefix, codec.toWords(getBytes(concat(parts))), false);

const ALEO_ADDRESS = 'aleo194tz0jmyq8rd9htvnqppqw4jqerk2p2zd8plzn3sxl06wcgsm5pq9fka74';
const ALEO_BYTES = '0x2d5627cb6401c6d2dd6c9802103ab2064765054269c3f14e3037dfa76110dd02';
const ST = 'ST1F1M4YP67NV360FBYR28V7C599AC46F8C4635SH';
const SP = 'SP1F1M4YP67NV360FBYR28V7C599AC46F8CXPNTDF';
const stacksBytes = (version, hash = '0x5e1a13d631ebb1980f5fb0246cec2a52a610cf43') =>
  concat([zeros(11), toBeHex(version, 1), hash]);
/** This is what @stacks/transactions serialises for `{ contract-name: "my-vault" }`. */
const VAULT_HOOK = '0x0c000000010d636f6e74726163742d6e616d650d000000086d792d7661756c74';
const ENTERPRISE = 'addr1vyw8t3dc0rqepeuxr7fc5glg68rfzn7z8awljpvdv7pk8jgktrtax';
const ENTERPRISE_BYTES = '0x000000011c75c5b878c190e7861f938a23e8d1c6914fc23f5df9058d678363c9';
/** These are the credentials in the test vectors of CIP-19. */
const KEY = '0x9493315cd92eb5d8c4304e67b7e16ae36d61d34502694657811a2c8e';
const STAKE_KEY = '0x337b62cfff6403a06a3acbc34f8c46003c69fe79a3628cefa9c47251';
const SCRIPT = '0xc37b1b5dc0669f1d3c61a6fddb2e8fde96be87b881c60bce8e8d542f';
const paying = (tag, credential) => concat([toBeHex(tag, 4), credential]);
const staking = (tag, credential) => concat([zeros(66), toBeHex(tag, 1), credential]);

const FEES = 300;
const quoteFor = (remoteDomain, chainId, deposited = 100_000_000) => ({
  sourceDomain: 6,
  remoteDomain,
  chainId,
  amount: String(deposited + FEES),
  router: ROUTERS['relay-fee'],
  routerVariant: 'relay-fee',
  sourceTokenMessenger: CONTRACTS.tokenMessenger,
  minFinalityThreshold: 1000,
  fees: { cctp: '100', relay: '200' },
  accepting: true,
  reason: null,
});
const onSolana = (quote) => ({ ...quote, sourceDomain: 5, sourceTokenMessenger: null });
const COMMON = { usdc: CONTRACTS.sourceUsdc, fallbackRecipient: ACCOUNTS.user };
const raw = (remoteRecipient, xReserveHookData = '0x') => ({ remoteRecipient, xReserveHookData });

/** Decodes what the router will hand to xReserve, on which both of the SDK's encoders must agree. */
function deposited(quote, options) {
  const { hookData } = buildDeposit(quote, { ...COMMON, ...options });
  expect(encodeHookData(onSolana(quote), { ...COMMON, ...options })).toBe(hookData);
  const layout = '(address, uint32, bytes32, uint256, uint256, bytes)';
  const [[, , recipient, maxFee, , hook]] = AbiCoder.defaultAbiCoder().decode([layout], hookData);
  return { recipient, hook, maxFee };
}

function expectRefusal(quote, options, code, message) {
  const error = thrownBy(() => buildDeposit(quote, { ...COMMON, ...options }));
  expect(error).toBeInstanceOf(DepositError);
  expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
  expect(thrownBy(() => encodeHookData(onSolana(quote), { ...COMMON, ...options }))).toEqual(error);
}

describe('recipient', () => {
  // prettier-ignore
  test.each([
    [CANTON_PARTY, CANTON, MAINNET, '0x4fcb45fe11dd41d1d1ca6d28746c25a5d388d7f53ee1f1953756abfd06db8fc6', utf8(CANTON_PARTY)],
    [ALEO_ADDRESS, ALEO, MAINNET, ALEO_BYTES, zeros(65)],
    [ST, STACKS, TESTNET, '0x00000000000000000000001a5e1a13d631ebb1980f5fb0246cec2a52a610cf43', '0x'],
    [ENTERPRISE, CARDANO, MAINNET, ENTERPRISE_BYTES, '0x'],
    [`${SP}.my-vault`, STACKS, MAINNET, stacksBytes(22), VAULT_HOOK],
    ['SM1F1M4YP67NV360FBYR28V7C599AC46F8FFV1PQW', STACKS, MAINNET, stacksBytes(20), '0x'],
    ['SN1F1M4YP67NV360FBYR28V7C599AC46F8E87RFZG', STACKS, TESTNET, stacksBytes(21), '0x'],
    ['SP001AXBNENTQAXBNENTQAXBNENTQAXBNE2EMG3K', STACKS, MAINNET, stacksBytes(22, `0x0000${'ab'.repeat(18)}`), '0x'],
    ['addr1qx2fxv2umyhttkxyxp8x0dlpdt3k6cwng5pxj3jhsydzer3n0d3vllmyqwsx5wktcd8cc3sq835lu7drv2xwl2wywfgse35a3x', CARDANO, MAINNET, paying(1, KEY), staking(1, STAKE_KEY)],
    ['addr1z8phkx6acpnf78fuvxn0mkew3l0fd058hzquvz7w36x4gten0d3vllmyqwsx5wktcd8cc3sq835lu7drv2xwl2wywfgs9yc0hh', CARDANO, MAINNET, paying(2, SCRIPT), staking(1, STAKE_KEY)],
    ['addr1yx2fxv2umyhttkxyxp8x0dlpdt3k6cwng5pxj3jhsydzerkr0vd4msrxnuwnccdxlhdjar77j6lg0wypcc9uar5d2shs2z78ve', CARDANO, MAINNET, paying(1, KEY), staking(2, SCRIPT)],
    ['addr1x8phkx6acpnf78fuvxn0mkew3l0fd058hzquvz7w36x4gt7r0vd4msrxnuwnccdxlhdjar77j6lg0wypcc9uar5d2shskhj42g', CARDANO, MAINNET, paying(2, SCRIPT), staking(2, SCRIPT)],
    ['addr1w8phkx6acpnf78fuvxn0mkew3l0fd058hzquvz7w36x4gtcyjy7wx', CARDANO, MAINNET, paying(2, SCRIPT), '0x'],
    ['addr_test1qz2fxv2umyhttkxyxp8x0dlpdt3k6cwng5pxj3jhsydzer3n0d3vllmyqwsx5wktcd8cc3sq835lu7drv2xwl2wywfgs68faae', CARDANO, TESTNET, paying(1, KEY), staking(1, STAKE_KEY)],
  ])('encodes %s, whose raw form builds too', (text, domain, chainId, recipient, hook) => {
    const maxFee = { [ALEO]: 100_000n, [CARDANO]: 10_000_000n }[domain] ?? 0n;
    for (const quote of [quoteFor(domain, chainId), quoteFor(domain, DEVELOPMENT)]) {
      expect(deposited(quote, { recipient: text })).toEqual({ recipient, hook, maxFee });
      expect(deposited(quote, { recipient: text, xReserveHookData: hook, xReserveMaxFee: 0n })).toEqual({ recipient, hook, maxFee: 0n });
      expect(deposited(quote, raw(recipient, hook))).toEqual({ recipient, hook, maxFee: 0n });
    }
  });

  test.each([
    [CANTON, CANTON_PARTY, CANTON_PARTY],
    [ALEO, ALEO_ADDRESS, ALEO_ADDRESS.toUpperCase()],
    [STACKS, `${SP}.My-Vault`, `${SP.toLowerCase()}.My-Vault`],
    [CARDANO, ENTERPRISE, ENTERPRISE.toUpperCase()],
  ])('is read as people paste it on domain %i', (domain, clean, pasted) => {
    const quote = quoteFor(domain, MAINNET);
    expect(deposited(quote, { recipient: ` \t${pasted}\r\n` })).toEqual(deposited(quote, { recipient: clean }));
  });

  test.each([
    'aleo1rhgdu77hgyqd3xjj8ucu3jj9r2krwz6mnzyd80gncr5fxcwlh5rsvzp9px',
    'aleo15g9c69urtdhvfml0vjl8px07txmxsy454urhgzk57szmcuttpqgq5cvcdy',
    'aleo1wyvu96dvv0auq9e4qme54kjuhzglyfcf576h0g3nrrmrmr0505pqd6wnry',
  ])("finds the published address %s on Aleo's curve", (recipient) => {
    const bytes = hexlify(bech32m.decodeToBytes(recipient).bytes);
    expect(deposited(quoteFor(ALEO, MAINNET), { recipient }).recipient).toBe(bytes);
  });

  const fingerprint = CANTON_PARTY.split('::')[1];
  test.each([
    [/EVM address, not a Canton party id/, CANTON, MAINNET, ACCOUNTS.user],
    [/not a Canton party id/, CANTON, MAINNET, ''],
    [/whitespace/, CANTON, MAINNET, CANTON_PARTY.replace('::', ':: ')],
    [/whitespace/, ALEO, MAINNET, ALEO_ADDRESS.replace('q', 'q\n')],
    [/whitespace/, STACKS, MAINNET, `${SP} .my-vault`],
    [/invisible/, CARDANO, MAINNET, `\u200b${ENTERPRISE}`],
    [/pasted label/, CANTON, MAINNET, `Party ID: ${CANTON_PARTY}`],
    [/pasted label/, CANTON, MAINNET, CANTON_PARTY.replace('::', ' ::')],
    [/not a string/, CANTON, MAINNET, 7],
    [/not a Canton party id/, CANTON, MAINNET, CANTON_PARTY.slice(0, -1)],
    [/lower-case/, CANTON, MAINNET, CANTON_PARTY.toUpperCase()],
    [/not a Canton party id/, CANTON, MAINNET, `::${fingerprint}`],
    [/not a Canton party id/, CANTON, MAINNET, `${CANTON_PARTY}::${fingerprint}`],
    [/not a Canton party id/, CANTON, MAINNET, `${'a'.repeat(186)}::${fingerprint}`],
    [/not a Canton party id/, CANTON, MAINNET, `zoë::${fingerprint}`],
    [/for Stacks \(remote domain 10003\), and the quote is for Canton/, CANTON, MAINNET, SP],
    [/for Canton .* for Aleo/, ALEO, DEVELOPMENT, CANTON_PARTY],
    [/no notation for Miden.* for Cardano/, MIDEN, MAINNET, ENTERPRISE],
    [/no notation for remote domain 10099.*remoteRecipient/, UNKNOWN, MAINNET, 'someone'],
    [/checksum/, ALEO, MAINNET, encode(bech32, 'aleo', ALEO_BYTES)],
    [/upper and lower case/, ALEO, MAINNET, ALEO_ADDRESS.replace('a', 'A')],
    [/not an Aleo address/, ALEO, MAINNET, encode(bech32m, 'aleo', zeros(32))],
    [/not an Aleo address/, ALEO, MAINNET, encode(bech32m, 'aleo', ALEO_BYTES, '0x00')],
    [/Stacks's testnet, and the quote is for mainnet/, STACKS, MAINNET, ST],
    [/Stacks's mainnet, and the quote is for testnet/, STACKS, TESTNET, SP],
    [/checksum/, STACKS, MAINNET, 'SP01AXBNENTQAXBNENTQAXBNENTQAXBNE2EMG3K'],
    [/version 1,/, STACKS, DEVELOPMENT, 'S12NTQAXBNENTQAXBNENTQAXBNENTQAXBNEPZANRA'],
    [/zero address/, STACKS, MAINNET, 'SP000000000000000000002Q6VF78'],
    [/contract name/, STACKS, MAINNET, `${SP}.`],
    [/contract name/, STACKS, MAINNET, `${SP}.1st`],
    [/contract name/, STACKS, MAINNET, `${SP}.a.b`],
    [/contract name/, STACKS, MAINNET, `${SP}.${'a'.repeat(41)}`],
    [/Cardano's mainnet, and the quote is for testnet/, CARDANO, TESTNET, ENTERPRISE],
    [/type 4/, CARDANO, MAINNET, 'addr1gx2fxv2umyhttkxyxp8x0dlpdt3k6cwng5pxj3jhsydzer5pnz75xxcrzqf96k'],
    [/type 14/, CARDANO, MAINNET, 'stake1uyehkck0lajq8gr28t9uxnuvgcqrc6070x3k9r8048z8y5gh6ffgw'],
    [/prefix/, CARDANO, DEVELOPMENT, encode(bech32, 'addr', '0x60', KEY)],
    [/has 29 bytes/, CARDANO, MAINNET, encode(bech32, 'addr', '0x01', KEY)],
    [/nobody controls/, CARDANO, MAINNET, encode(bech32, 'addr', '0x61', zeros(28))],
    [/checksum/, CARDANO, MAINNET, encode(bech32m, 'addr', '0x61', KEY)],
  ])('is refused: %s', (message, domain, chainId, recipient) => {
    expectRefusal(quoteFor(domain, chainId), { recipient }, 'invalid_recipient', message);
  });

  test.each([
    ['invalid_recipient', /missing/, {}],
    ['invalid_recipient', /both given/, { recipient: CANTON_PARTY, remoteRecipient: id(CANTON_PARTY) }],
    ['invalid_hook_data', /conflicts/, { recipient: CANTON_PARTY, xReserveHookData: '0x' }],
    ['invalid_hook_data', /conflicts/, { recipient: CANTON_PARTY, xReserveHookData: '0xc0ffee' }],
  ])('must be the only word on whom to pay: %s %s', (code, message, options) => {
    expectRefusal(quoteFor(CANTON, DEVELOPMENT), options, code, message);
  });

  test('hashes a party id of any length, even if its name starts like an address', () => {
    const names = fc.tuple(
      fc.constantFrom('a', 'a:b', 'aleo1', 'addr1'),
      fc.stringMatching(/^[\w-]{0,180}$/, { size: 'max' }),
    );
    const property = fc.property(names, (parts) => {
      const recipient = `${parts.join('')}::${fingerprint}`;
      const expected = { recipient: id(recipient), hook: utf8(recipient) };
      expect(deposited(quoteFor(CANTON, MAINNET), { recipient })).toMatchObject(expected);
    });
    fc.assert(property, SEEDED);
  });

  test('decodes a Stacks address with any number of leading zeros', () => {
    const hashes = fc.uint8Array({ minLength: 1, maxLength: 20, size: 'max' }).filter(([first]) => first > 0);
    const property = fc.property(hashes, (significant) => {
      const hash = zeroPadValue(significant, 20);
      const checksum = sha256(sha256(concat(['0x16', hash]))).slice(2, 10);
      const toC32 = (digit) => '0123456789ABCDEFGHJKMNPQRSTVWXYZ'[parseInt(digit, 32)];
      const digits = BigInt(hash + checksum)
        .toString(32)
        .replace(/./g, toC32);
      const recipient = `SP${'0'.repeat(20 - significant.length)}${digits}`;
      expect(deposited(quoteFor(STACKS, MAINNET), { recipient }).recipient).toBe(stacksBytes(22, hash));
    });
    fc.assert(property, SEEDED);
  });

  test.each([
    [ALEO, ALEO_ADDRESS],
    [STACKS, SP],
    [CARDANO, ENTERPRISE],
  ])('is refused on domain %i when one character is changed, added or dropped', (domain, address) => {
    const letter = fc.constantFrom('', ...'023456789acdefghjkmnpqrstvwxyz');
    const property = fc.property(fc.nat(address.length - 1), fc.nat(1), letter, (index, dropped, added) => {
      const recipient = address.slice(0, index) + added + address.slice(index + dropped);
      fc.pre(recipient.toLowerCase() !== address.toLowerCase());
      expectRefusal(quoteFor(domain, DEVELOPMENT), { recipient }, 'invalid_recipient', /^recipient /);
    });
    fc.assert(property, SEEDED);
  });
});

describe('remoteRecipient', () => {
  test.each([CANTON, ALEO, STACKS, CARDANO, MIDEN])('is an EVM address on domain %i only in development', (domain) => {
    const padded = zeroPadValue(ACCOUNTS.user, 32);
    for (const options of [raw(ACCOUNTS.user), raw(padded), raw(padded, zeros(65))]) {
      expectRefusal(quoteFor(domain, MAINNET), options, 'invalid_recipient', /EVM address/);
      expectRefusal(quoteFor(domain, TESTNET), options, 'invalid_recipient', /EVM address/);
      expect(deposited(quoteFor(domain, DEVELOPMENT, 1), options).recipient).toBe(padded);
    }
  });

  test.each([
    ["Aleo's record mode", ALEO, ALEO_BYTES, concat(['0x01', zeros(64)])],
    ["Aleo's private mode", ALEO, ALEO_BYTES, concat(['0x02', id('commitment'), zeros(32)])],
    ["a real Cardano deposit's hook of zeros", CARDANO, ENTERPRISE_BYTES, zeros(95)],
    ['Miden', MIDEN, id('anyone'), '0x'],
    ['an unknown domain', UNKNOWN, zeroPadValue(ACCOUNTS.user, 32), '0xc0ffee'],
  ])('builds for %s', (_, domain, recipient, hook) => {
    expect(deposited(quoteFor(domain, MAINNET), raw(recipient, hook))).toMatchObject({ recipient, hook });
  });

  test.each([
    [/whitespace/, CANTON, `${id(CANTON_PARTY)}\n`, utf8(CANTON_PARTY)],
    [/keccak256/, CANTON, id('another'), utf8(CANTON_PARTY)],
    [/Aleo address/, ALEO, id(CANTON_PARTY), zeros(65)],
    [/Aleo address/, ALEO, hexlify(getBytes(ALEO_BYTES).reverse()), zeros(65)],
    [/padding/, STACKS, stacksBytes(22).replace('0x00', '0x01'), '0x'],
    [/testnet, and the quote is for mainnet/, STACKS, stacksBytes(26), '0x'],
    [/version 5,/, STACKS, stacksBytes(5), '0x'],
    [/zero address/, STACKS, stacksBytes(22, zeros(20)), '0x'],
    [/tag/, CARDANO, paying(3, KEY), '0x'],
    [/tag/, CARDANO, paying(257, KEY), '0x'],
    [/nobody controls/, CARDANO, paying(1, zeros(28)), '0x'],
  ])('is refused on mainnet: %s', (message, domain, recipient, hook) => {
    expectRefusal(quoteFor(domain, MAINNET), raw(recipient, hook), 'invalid_recipient', message);
  });

  test.each([
    [/party id/, CANTON, id(CANTON_PARTY), '0x'],
    [/party id/, CANTON, id('alice'), utf8('alice')],
    [/party id/, CANTON, id(` ${CANTON_PARTY}`), utf8(` ${CANTON_PARTY}`)],
    [/party id/, CANTON, id(`\ufeff${CANTON_PARTY}`), utf8(`\ufeff${CANTON_PARTY}`)],
    [/65 bytes/, ALEO, ALEO_BYTES, '0x'],
    [/mode 3/, ALEO, ALEO_BYTES, concat(['0x03', zeros(64)])],
    [/commitment/, ALEO, ALEO_BYTES, concat(['0x02', zeros(64)])],
    [/from byte 1 on/, ALEO, ALEO_BYTES, concat(['0x00', id('commitment'), zeros(32)])],
    [/from byte 33 on/, ALEO, ALEO_BYTES, concat(['0x02', id('commitment'), id('more')])],
    [/Clarity tuple/, STACKS, stacksBytes(22), utf8('my-vault')],
    [/Clarity tuple/, STACKS, stacksBytes(22), `${VAULT_HOOK}61`],
    [/Clarity tuple/, STACKS, stacksBytes(22), zeros(81)],
    [/staking credential/, CARDANO, ENTERPRISE_BYTES, zeros(94)],
    [/staking credential/, CARDANO, ENTERPRISE_BYTES, staking(0, STAKE_KEY)],
    [/staking credential/, CARDANO, ENTERPRISE_BYTES, staking(3, STAKE_KEY)],
    [/staking credential/, CARDANO, ENTERPRISE_BYTES, staking(1, STAKE_KEY).replace('0x00', '0x01')],
    [/empty for Miden/, MIDEN, id('anyone'), '0x00'],
  ])('has its hook refused on mainnet: %s', (message, domain, recipient, hook) => {
    expectRefusal(quoteFor(domain, MAINNET), raw(recipient, hook), 'invalid_hook_data', message);
  });
});

describe('the amount that is left after the quoted fees', () => {
  test.each([
    [ALEO, MAINNET, 2_000_000, { recipient: ALEO_ADDRESS }],
    [ALEO, TESTNET, 2_000_000, raw(ALEO_BYTES, zeros(65))],
    [STACKS, MAINNET, 10_000_000, { recipient: SP }],
    [STACKS, MAINNET, 10_000_000, raw(stacksBytes(22))],
    [STACKS, TESTNET, 1_000_000, { recipient: ST }],
    [STACKS, TESTNET, 1_000_000, raw(stacksBytes(26))],
    [STACKS, DEVELOPMENT, 10_000_000, { recipient: SP }],
    [STACKS, DEVELOPMENT, 1_000_000, { recipient: ST }],
  ])('on domain %i and chain id %i is at least %i', (domain, chainId, minimum, options) => {
    expect(() => deposited(quoteFor(domain, chainId, minimum), options)).not.toThrow();
    expectRefusal(quoteFor(domain, chainId, minimum - 1), options, 'below_minimum', `minimum of ${minimum},`);
  });

  test.each([
    [STACKS, { recipient: SP, xReserveMaxFee: 10_000_000n }],
    [CARDANO, { recipient: ENTERPRISE }],
  ])("on domain %i is more than xReserve's maxFee", (domain, options) => {
    expect(deposited(quoteFor(domain, MAINNET, 10_000_001), options).maxFee).toBe(10_000_000n);
    expectRefusal(quoteFor(domain, MAINNET, 10_000_000), options, 'fees_exceed_amount', /xReserve 10000000/);
  });
});
