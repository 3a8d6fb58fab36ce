import { expect, it } from 'vitest';
import { printable } from '../../src/domain/text.js';

it.each([
  ['keeps plain text', 'naïve 🙂', 'naïve 🙂'],
  ['replaces control characters', 'a\0b\n\x1b', 'a\uFFFDb\uFFFD\uFFFD'],
  ['replaces half of a surrogate pair', 'a\uD83D', 'a\uFFFD'],
  ['cuts long text', '123456789', '12345678…'],
  ['leaves no half where it cuts a pair', '1234567🙂', '1234567\uFFFD…'],
])('printable %s', (_name, text, expected) => {
  expect(printable(text, 8)).toBe(expected);
});
