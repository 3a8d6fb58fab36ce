import type { Key, RouterVariant } from '../addresses.js';
import { bold, dim, formatUsdc } from '../demo/terminal.js';
import { FUNDS } from './accounts.js';
import type { SwitchState } from './switches.js';

interface Chain {
  rpcUrl: string;
  chainId: number;
  usdc: string;
}

/** All that a front end needs. `--json` prints it as it is, so its fields are public interface. */
export interface Summary {
  apiUrl: string;
  irisUrl: string;
  switchesUrl: string;
  source: Chain & { domain: number; tokenMessenger: string };
  ethereum: Chain & { router: string; routerVariant: RouterVariant; xReserve: string; transmitter: string };
  remoteDomain: number;
  accounts: Key[];
  switches: SwitchState;
}

export function describe(summary: Summary): string {
  const { apiUrl, source, ethereum, accounts, switchesUrl } = summary;
  const row = (name: string, value: string, note = '') => `  ${name.padEnd(16)}${value}${note && dim(`  ${note}`)}`;
  return [
    `${bold('xrelay development backend')}  ${dim('on loopback only; Ctrl-C stops it and forgets everything')}\n`,
    row('API', apiUrl, `documented at ${apiUrl}/docs`),
    row('Iris', summary.irisUrl),
    row('Remote domain', String(summary.remoteDomain)),
    `\n${bold('Source chain')}`,
    row('RPC', source.rpcUrl, `chain id ${source.chainId}, CCTP domain ${source.domain}`),
    row('USDC', source.usdc),
    row('TokenMessenger', source.tokenMessenger),
    `\n${bold('Ethereum')}`,
    row('RPC', ethereum.rpcUrl, `chain id ${ethereum.chainId}`),
    row('USDC', ethereum.usdc),
    row('Router', ethereum.router, ethereum.routerVariant),
    row('Transmitter', ethereum.transmitter),
    row('xReserve', ethereum.xReserve),
    `\n${bold('Accounts')}  ${dim(`${FUNDS.eth} ETH on each chain, ${formatUsdc(FUNDS.usdc)} on the source chain`)}`,
    ...accounts.map(({ address, privateKey }) => `  ${address}  ${privateKey}`),
    '  These keys are public. Never send them real funds.',
    `\n${bold('Switches')}  ${JSON.stringify(summary.switches)}`,
    `  curl ${switchesUrl} -d '{"attestationSeconds": 60, "fallback": true}'`,
  ].join('\n');
}
