export const min = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const max = (a: bigint, b: bigint): bigint => (a > b ? a : b);
export const sum = (values: bigint[]): bigint => values.reduce((total, value) => total + value, 0n);
