export const min = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const max = (a: bigint, b: bigint): bigint => (a > b ? a : b);
export const sum = (values: bigint[]): bigint => values.reduce((total, value) => total + value, 0n);

/** Writes an amount of a token with that many decimals, exactly and with no trailing zeros. */
export function decimal(units: bigint, places: number): string {
  const digits = units.toString().padStart(places + 1, '0');
  return `${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0*$/, '');
}

export const dividedUp = (value: bigint, divisor: bigint): bigint => (value + divisor - 1n) / divisor;
