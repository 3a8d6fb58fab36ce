type HashFormat = 'evm' | 'base58' | 'bare-hex' | 'felt';

export interface SourceDomain {
  name: string;
  hashFormat: HashFormat;
  /** The longest that a standard attestation usually takes; null where nobody has published it. */
  standardSeconds: number | null;
}

export const FAST_TRANSFER_SECONDS = 20;
const MINUTE = 60;
const HOUR = 3600;
const ROLLUP = 19 * MINUTE;

const chain = (name: string, standardSeconds: number | null, hashFormat: HashFormat = 'evm'): SourceDomain => ({
  name,
  hashFormat,
  standardSeconds,
});

/** Every CCTP v2 domain but Ethereum, which is the destination, and BNB Smart Chain, which has no USDC. */
export const SOURCE_DOMAINS: ReadonlyMap<number, SourceDomain> = new Map([
  [1, chain('Avalanche', 10)],
  [2, chain('OP Mainnet', ROLLUP)],
  [3, chain('Arbitrum', ROLLUP)],
  [5, chain('Solana', 25, 'base58')],
  [6, chain('Base', ROLLUP)],
  [7, chain('Polygon PoS', 10)],
  [10, chain('Unichain', ROLLUP)],
  [11, chain('Linea', 32 * HOUR)],
  [12, chain('Codex', ROLLUP)],
  [13, chain('Sonic', 10)],
  [14, chain('World Chain', ROLLUP)],
  [15, chain('Monad', 10)],
  [16, chain('Sei', 10)],
  [18, chain('XDC', 10)],
  [19, chain('HyperEVM', 10)],
  [21, chain('Ink', 30 * MINUTE)],
  [22, chain('Plume', ROLLUP)],
  [25, chain('Starknet', 8 * HOUR, 'felt')],
  [26, chain('Arc', 6 * HOUR)],
  [27, chain('Stellar', null, 'bare-hex')],
  [28, chain('Edge', null)],
  [29, chain('Injective', null)],
  [30, chain('Morph', null)],
  [31, chain('Pharos', null)],
  [32, chain('Cronos', null)],
  [33, chain('Plasma', null)],
  [37, chain('X Layer', null)],
]);

const BASE58 = '123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz';

function isBase58Signature(text: string): boolean {
  if (!/^[1-9A-HJ-NP-Za-km-z]{64,88}$/.test(text)) return false;
  const digits = text.replace(/^1+/, '');
  let value = 0n;
  for (const digit of digits) value = value * 58n + BigInt(BASE58.indexOf(digit));
  const bytes = digits ? Math.ceil(value.toString(16).length / 2) : 0;
  return text.length - digits.length + bytes === 64;
}

const HEX_FORMATS = {
  evm: /^0x[0-9a-fA-F]{64}$/,
  felt: /^0x[0-9a-fA-F]{1,64}$/,
  'bare-hex': /^[0-9a-fA-F]{64}$/,
};

/** The hash as it is stored, or null if that chain has no such hashes. Only base58 keeps its case. */
export function normalizeTxHash(sourceDomain: number, text: string): string | null {
  const format = SOURCE_DOMAINS.get(sourceDomain)?.hashFormat;
  if (format === undefined) return null;
  if (format === 'base58') return isBase58Signature(text) ? text : null;
  return HEX_FORMATS[format].test(text) ? text.toLowerCase() : null;
}

/** The same for a hash of any chain. */
export function normalizeAnyTxHash(text: string): string | null {
  const lower = text.toLowerCase();
  if (HEX_FORMATS.felt.test(lower) || HEX_FORMATS['bare-hex'].test(lower)) return lower;
  return isBase58Signature(text) ? text : null;
}
