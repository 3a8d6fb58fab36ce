import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bytes, uint256, word } from '../domain/cctp/builders.js';

const RUNS = Number(process.env.FUZZ_RUNS ?? 300);
const SEED = Number(process.env.FUZZ_SEED ?? 1);

/**
 * `check` asserts, and returns what became of its input. Each of `outcomes` must come up, so that a fuzzer whose inputs
 * never get past the parser's first check fails. A slow check takes a `share` of the runs.
 */
export function fuzz(name, arbitrary, outcomes: string[], check, share = 1) {
  test(name, { timeout: 120_000 + RUNS * 20 }, async () => {
    const seen = new Set();
    const property = fc.asyncProperty(arbitrary, async (input) => void seen.add(await check(input)));
    await fc.assert(property, { seed: SEED, numRuns: Math.ceil(RUNS * share) });
    expect([...seen]).toEqual(expect.arrayContaining(outcomes));
  });
}

/** What `read` returns, or its declared error. Any other is thrown. */
export function attempt(Declared, read) {
  try {
    return { value: read() };
  } catch (error) {
    if (!(error instanceof Declared)) throw error;
    return { error };
  }
}

const SIGNS = [...'\n\r\t "\'`#=:,-[]{}&*!|>?%\\$01\0\u00a0\u2028\uFEFF\uE000\uD800', '\r\n', '${', '0x', '__proto__'];

/** A good text after a few insertions, cuts and repeats. */
export function damaged(samples: string[], words: string[] = []) {
  const insert = fc.oneof(fc.constantFrom(...SIGNS, ...words), fc.string({ unit: 'binary', maxLength: 3 }));
  const edit = fc.tuple(fc.noBias(fc.nat()), fc.constantFrom(0, 0, 1, 2, 8, -8, -40), insert);
  const apply = (text, [place, cut, inserted]) => {
    const at = place % (text.length + 1);
    return text.slice(0, at) + inserted + text.slice(Math.max(0, at + cut));
  };
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 4 }))
    .map(([sample, edits]) => edits.reduce(apply, sample));
}

/** Small numbers pass for offsets, lengths and addresses, and so reach further than noise does. */
export const likelyWord = fc
  .oneof(
    { arbitrary: fc.nat(8).map((words) => words * 32), weight: 3 },
    fc.nat(300),
    fc.constantFrom(2n ** 32n, 2n ** 53n, 2n ** 160n, 2n ** 256n - 1n),
    uint256,
  )
  .map(word);

/** Good bytes with a few words overwritten, and perhaps cut or lengthened. */
export function damagedBytes(good) {
  const overwrite = (hex, [index, value]) => {
    const at = 2 + 64 * (index % Math.ceil(hex.length / 64));
    return hex.slice(0, at) + value.slice(2) + hex.slice(at + 64);
  };
  const edits = fc.array(fc.tuple(fc.nat(20), likelyWord), { maxLength: 2 });
  return fc
    .tuple(good, edits, fc.oneof(fc.constant(0), fc.nat(500)), fc.oneof(fc.constant('0x'), bytes(0, 40)))
    .map(([hex, words, cut, tail]) => {
      const edited = words.reduce(overwrite, hex);
      return edited.slice(0, Math.max(2, edited.length - 2 * cut)) + tail.slice(2);
    });
}

/** A good JSON value with one part, at any depth, left out or replaced. */
export function damagedJson(good, odd = []) {
  const replacement = fc.oneof(
    fc.constantFrom(undefined, null, '', '0x', [], {}, ...odd),
    fc.jsonValue({ maxDepth: 2 }),
  );
  const inner = typeof good === 'object' && good !== null ? Object.keys(good) : [];
  const within = inner.map((key) => ({
    weight: 2,
    arbitrary: damagedJson(good[key], odd).map((value) => Object.assign(structuredClone(good), { [key]: value })),
  }));
  return fc.oneof(fc.constant(good), replacement, ...within);
}
