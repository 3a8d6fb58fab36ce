import fc from 'fast-check';
import { expect, it } from 'vitest';
import { redactor, secretsInUrl } from '../../src/infrastructure/telemetry/logger.js';
import { check, word } from '../domain/cctp/builders.js';

it('hides any secret wherever it stands, whatever signs it holds', () => {
  check(
    fc.property(fc.string({ unit: 'grapheme', minLength: 8 }), fc.string({ minLength: 8 }), (first, second) => {
      const redact = redactor([first, second]);
      expect(redact(`${first}\n${second}\n${first}`)).toBe('[redacted]\n[redacted]\n[redacted]');
    }),
  );
});

it.each([
  ['a secret in another case', ['abcdef012345'], '0xABCDEF012345', '0x[redacted]'],
  ['the whole of a secret that starts with another', ['password', 'password-two'], 'password-two', '[redacted]'],
  ['a signed transaction', [], `sent 0x02f8${'ab'.repeat(110)}.`, 'sent [redacted].'],
])('hides %s', (_name, secrets, text, expected) => {
  expect(redactor(secrets)(text)).toBe(expected);
});

it.each([
  ['path', 'https://rpc.example/v2/the-api-key', 'the-api-key'],
  ['query', 'https://rpc.example/?chain=1&key=the%2Fapi%2Fkey', 'the/api/key'],
  ['password', 'https://user:the%40api%40key@rpc.example', 'the@api@key'],
  ['user name', 'https://the-api-key@rpc.example', 'the-api-key'],
])('hides a URL, and a key from its %s that a server quotes alone', (_name, url, key) => {
  const redact = redactor(secretsInUrl(url));
  expect(redact(`${url} ${new URL(url).href} bad key ${key}`)).toBe('[redacted] [redacted] bad key [redacted]');
});

it.each([
  'https://rpc.example/v2/the-api-key',
  'https://rpc.example/ethereum/the-api-key',
  'https://rpc.example/rpc?network=ethereum&key=the-api-key',
])('leaves hashes and ordinary words alone with %s', (url) => {
  const line = `Job ${word(0xabc)} failed on CCTP v2: destination domain 3 != 0 (Ethereum)`;
  expect(redactor(['', ...secretsInUrl(url)])(line)).toBe(line);
});
