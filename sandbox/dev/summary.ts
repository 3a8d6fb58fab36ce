import type { Key, RouterVariant } from '../addresses.js';
import { MIN_AMOUNT, ROUTES } from '../demo/cctp/routes.js';
import { bold, dim, formatUsdc } from '../demo/terminal.js';
import { FUNDS } from './accounts.js';
import type { SwitchState } from './switches.js';

interface Chain {
  rpcUrl: string;
  chainId: number;
  usdc: string;
}

/** All that a front end or a backend needs. `--json` prints it as it is, so its fields are public interface. */
export interface Summary {
  apiUrl: string;
  irisUrl: string;
  xReserveApiUrl: string;
  switchesUrl: string;
  client: { name: string; key: string };
  /** Whether events go to `WEBHOOK_URL`. The URL may hold a secret, so it is not shown. */
  hasWebhook: boolean;
  /** This is null without an `ADMIN_TOKEN`. */
  consoleUrl: string | null;
  /** A block is final once this many have followed it. */
  finalityBlocks: number;
  source: Chain & { domain: number; tokenMessenger: string };
  ethereum: Chain & { router: string; routerVariant: RouterVariant; xReserve: string; transmitter: string };
  arbitrum: Chain & { domain: number; transmitter: string; vault: string };
  remoteDomain: number;
  /** This is an example of a recipient that the remote domain can pay, in that chain's own notation. */
  recipient: string;
  accounts: Key[];
  switches: SwitchState;
}

export function describe(summary: Summary): string {
  const { apiUrl, source, ethereum, arbitrum, accounts, switchesUrl } = summary;
  const row = (name: string, value: string, note = '') => `  ${name.padEnd(16)}${value}${note && dim(`  ${note}`)}`;
  const minimum = `at least ${formatUsdc(MIN_AMOUNT)}`;
  return [
    `${bold('xrelay development backend')}  ${dim('on loopback only; Ctrl-C stops it and forgets everything')}\n`,
    row('API', apiUrl, `documented at ${apiUrl}/docs`),
    row('Client key', summary.client.key, `of the client ${summary.client.name}; send it as Authorization: Bearer`),
    summary.hasWebhook
      ? row('Webhook', 'on', 'every job’s events go to WEBHOOK_URL, with their references')
      : row('Webhook', 'off', 'set WEBHOOK_URL and WEBHOOK_SECRET'),
    row('Console', summary.consoleUrl ?? 'off', summary.consoleUrl ? 'sign in with ADMIN_TOKEN' : 'set ADMIN_TOKEN'),
    row('Finality', `after ${summary.finalityBlocks} blocks`),
    row('Iris', summary.irisUrl),
    row('xReserve API', summary.xReserveApiUrl),
    row('Remote domain', String(summary.remoteDomain), 'Canton, which pays a party id such as this one'),
    row('Recipient', summary.recipient),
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
    `\n${bold('Arbitrum')}`,
    row('RPC', arbitrum.rpcUrl, `chain id ${arbitrum.chainId}, CCTP domain ${arbitrum.domain}`),
    row('USDC', arbitrum.usdc),
    row('Transmitter', arbitrum.transmitter),
    row('Vault', arbitrum.vault, 'credits the address in a 32-byte hookData, or else the sender'),
    `\n${bold('Routes')}  ${dim(`open to anyone, and listed at ${apiUrl}/routes`)}`,
    row('default', 'through the router on Ethereum'),
    row('payouts', 'to any wallet on Arbitrum', minimum),
    row('vault', `through the vault’s ${ROUTES.vault.function} on Arbitrum`, minimum),
    `\n${bold('Accounts')}  ${dim(`${FUNDS.eth} ETH on each chain, ${formatUsdc(FUNDS.usdc)} on the source chain`)}`,
    ...accounts.map(({ address, privateKey }) => `  ${address}  ${privateKey}`),
    '  These keys are public. Never send them real funds.',
    `\n${bold('Switches')}  ${JSON.stringify(summary.switches)}`,
    `  curl ${switchesUrl} -d '{"attestationSeconds": 60, "fallback": true}'`,
    dim('  attestationSeconds, hold and reorg act on every route, and fallback only on default.'),
    dim('  While reorg is on, each relay is confirmed, undone by a reorg, and sent again.'),
    `\n${bold('Selftest')}  ${dim('proves the route payouts; in a clone, xrelay is node dist/main.js')}`,
    `  SELFTEST_PRIVATE_KEY=${accounts[0]?.privateKey ?? ''} \\`,
    `  SELFTEST_SOURCE_RPC_URL=${source.rpcUrl} SELFTEST_DESTINATION_RPC_URL=${arbitrum.rpcUrl} \\`,
    `  IRIS_API_URL=${summary.irisUrl} xrelay selftest --url ${apiUrl} --route payouts`,
  ].join('\n');
}
