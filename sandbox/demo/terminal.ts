const coloured = process.stdout.isTTY && !process.env.NO_COLOR;
const style = (code: number) => (text: string) => (coloured ? `\u001b[${code}m${text}\u001b[0m` : text);

export const bold = style(1);
export const dim = style(2);
export const red = style(31);
export const green = style(32);
export const cyan = style(36);

export function print(line = ''): void {
  process.stdout.write(`${line}\n`);
}

export const mark = (ok: boolean): string => (ok ? green('✓') : red('✗'));

export function started(name: string, url: string, role: string): void {
  print(`  ${mark(true)} ${name.padEnd(9)} ${url}  ${dim(role)}`);
}

export const shorten = (hash: string): string => `${hash.slice(0, 10)}…${hash.slice(-6)}`;

export function formatUsdc(amount: bigint): string {
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: 6 };
  return `${(Number(amount) / 1e6).toLocaleString('en-US', digits)} USDC`;
}
