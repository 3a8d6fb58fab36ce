export const count = (value: number | bigint): string => value.toLocaleString('en-US');

export const plural = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

/** An amount is cut to `most` decimals and never rounded up. One too small for them gets more, so it is not zero. */
function decimal(units: string, decimals: number, least: number, most: number): string {
  const digits = units.padStart(decimals + 1, '0');
  const [whole, fraction] = [BigInt(digits.slice(0, -decimals)), digits.slice(-decimals)];
  const kept = whole === 0n ? Math.max(most, fraction.search(/[1-9]/) + 2) : most;
  const shown = fraction.slice(0, kept).replace(/0+$/, '').padEnd(least, '0');
  return shown === '' ? count(whole) : `${count(whole)}.${shown}`;
}

export const usdc = (units: string): string => `${decimal(units, 6, 2, 6)} USDC`;
export const inGasToken = (wei: string, token: string, decimals = 6): string =>
  `${decimal(wei, 18, 0, decimals)} ${token}`;
export const eth = (wei: string, decimals = 6): string => inGasToken(wei, 'ETH', decimals);
export const gwei = (wei: string): string => `${decimal(wei, 9, 0, 3)} gwei`;

export function duration(seconds: number): string {
  if (seconds > 0 && seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 60) return `${Number(seconds.toFixed(1))} s`;
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  const pair = (large: string, small: number, unit: string) => (small === 0 ? large : `${large} ${small} ${unit}`);
  if (minutes < 10) return pair(`${minutes} min`, Math.floor(seconds % 60), 's');
  if (hours === 0) return `${minutes} min`;
  return hours < 48 ? pair(`${hours} h`, minutes % 60, 'min') : pair(`${Math.floor(hours / 24)} d`, hours % 24, 'h');
}

export const age = (time: string): string => duration(Math.max(0, Math.floor((Date.now() - Date.parse(time)) / 1000)));

/** Times are in UTC, as in the logs. */
export const dateTime = (time: string): string => `${time.slice(0, 10)} ${time.slice(11, 19)} UTC`;

export const shorten = (hash: string): string => (hash.length > 18 ? `${hash.slice(0, 8)}…${hash.slice(-6)}` : hash);

/** `set_fee_cap` becomes `Set fee cap`. */
export const words = (code: string): string => code.charAt(0).toUpperCase() + code.slice(1).replaceAll('_', ' ');
