import { decimal, dividedUp } from '../../../domain/bigint.js';
import { chainNameOf, gasTokenOf, KNOWN_CHAINS } from '../../../domain/cctp/chains.js';
import type { Speed } from '../../../domain/cctp/domains.js';
import { RATE_PER_BASIS_POINT, REFUSALS } from '../../../domain/cctp/quote.js';
import { usdc } from '../../../domain/cctp/selftest/report.js';
import { type Address, checksummed, type Hex, toHex } from '../../../domain/hex.js';
import { Stop } from './journal.js';
import type { Call, SelftestRequest, ServiceQuote, Wallet } from './ports.js';
import type { Setting } from './survey.js';

export interface Plan {
  wallet: Wallet;
  quote: ServiceQuote;
  /** There is no approval if the messenger may already take the amount. */
  approve: Call | null;
  burn: Call;
  hookData: Hex;
  /** These were read before the burn. The balances serve where a node keeps no earlier state. */
  before: { sourceBalance: bigint; recipientBalance: bigint; destinationHead: number };
}

/** An approval and a burn together use about half of this gas. */
const GAS_FOR_BOTH = 400_000n;

/** Quotes and builds the burn, and makes every check that can be made before money moves. */
export async function planBurn(setting: Setting, request: SelftestRequest): Promise<Plan> {
  const { wallet, source, destination, target, route } = setting;
  if (!wallet) throw new Stop('Set SELFTEST_PRIVATE_KEY to a key that has USDC and gas on the source chain.');
  refuseWrongOptions(setting, request);
  const payee = request.recipient ?? wallet.address;
  const mintRecipient = route.contract && route.kind !== 'hook-wrapper' ? route.contract : payee;

  const quote = await acceptedQuote(setting, request, wallet.address, mintRecipient);
  const { token, messenger } = await verifySource(setting, quote);
  await compareFees(setting, quote);
  const recipient = route.kind === 'wrapper' ? undefined : payee;
  const built = await setting.build(quote, {
    recipient,
    fallbackRecipient: wallet.address,
    hookData: request.hookData,
  });

  const sourceBalance = await source.balance(token, wallet.address);
  await verifyFunds(wallet, source.chainId, sourceBalance, quote.amount);
  const isApproved = (await source.allowance(token, wallet.address, messenger)) >= quote.amount;
  const recipientBalance = await destination.balance(target.usdc, toHex(mintRecipient));
  const before = { sourceBalance, recipientBalance, destinationHead: await destination.head() };
  return { ...built, approve: isApproved ? null : built.approve, wallet, quote, before };
}

function refuseWrongOptions({ route: { name, kind } }: Setting, request: SelftestRequest): void {
  const { recipient, remoteDomain, hookData } = request;
  const problems: [boolean, string][] = [
    [
      kind === 'xreserve' && (recipient === undefined || remoteDomain === undefined),
      'needs --remote-domain, and a --recipient on that chain, such as a Canton party id',
    ],
    [kind === 'xreserve' && hookData !== undefined, 'takes no --hook-data'],
    [kind !== 'xreserve' && remoteDomain !== undefined, 'takes no --remote-domain'],
    [kind === 'wrapper' && hookData === undefined, 'needs the --hook-data that its contract reads, or 0x for none'],
    [kind === 'wrapper' && recipient !== undefined, 'takes no --recipient, since the USDC is minted to its contract'],
  ];
  const [, problem] = problems.find(([applies]) => applies) ?? [];
  if (problem) throw new Stop(`Route ${name} is of kind ${kind}, which ${problem}.`);
}

async function acceptedQuote(setting: Setting, request: SelftestRequest, sender: Address, recipient: string) {
  const { service, route, sourceDomain, target } = setting;
  const { amount, remoteDomain } = request;
  const asked = { sourceDomain, destinationDomain: target.domain, amount, remoteDomain };
  const quoteAt = (speed: Speed) => service.quote(route.name, { ...asked, speed, sender, recipient });
  let quote = await quoteAt(request.speed ?? 'fast');
  if (quote.reason === 'speed_unavailable' && !request.speed) quote = await quoteAt('standard');

  if (!quote.accepting) {
    const meaning = Object.entries(REFUSALS).find(([code]) => code === quote.reason)?.[1] ?? '';
    const advice = quote.reason === 'below_minimum' ? ` Pass --amount ${decimal(quote.minimumAmount, 6)}.` : '';
    throw new Stop(`The service does not accept this burn (${String(quote.reason)}). ${meaning}${advice}`);
  }
  // The burn is built from the quote, so a quote for anything else would send other money to another place.
  const expected: Partial<ServiceQuote> = {
    ...{ ...asked, remoteDomain: remoteDomain ?? null, chainId: target.chainId },
    ...{ kind: route.kind, contract: route.contract, router: route.kind === 'xreserve' ? route.contract : null },
  };
  const fields = Object.keys(expected) as (keyof ServiceQuote)[];
  const wrong = fields.filter((field) => quote[field] !== expected[field]);
  if (wrong.length > 0) throw new Stop(`The quote differs from what was asked for, in ${wrong.join(', ')}.`);
  return quote;
}

/** The quote names the contract that gets our approval, so the chain and the built-in table must bear it out. */
async function verifySource({ source, sourceDomain, journal }: Setting, quote: ServiceQuote) {
  const { sourceUsdc: token, sourceTokenMessenger: messenger } = quote;
  const [name, known] = [chainNameOf(source.chainId), KNOWN_CHAINS.get(source.chainId)];
  if (!token || !messenger) throw new Stop(`The quote names no USDC or no messenger for domain ${sourceDomain}.`);
  if (known && (known.usdc !== token || known.tokenMessenger !== messenger)) {
    const text = `The quote's USDC ${token} and messenger ${messenger} are not Circle's on ${name}.`;
    if (!known.isTestnet) throw new Stop(text);
    journal.surprise('service', text);
  }
  if ((await source.domainOf(messenger)) !== sourceDomain || !(await source.hasCode(token))) {
    throw new Stop(`The quote's USDC and messenger are not those of domain ${sourceDomain} on ${name}.`);
  }
  return { token, messenger };
}

async function compareFees({ iris, journal }: Setting, quote: ServiceQuote): Promise<void> {
  const answer = await iris.fees(quote.sourceDomain, quote.destinationDomain);
  if (answer.kind !== 'fees') {
    throw new Stop(`Iris cannot be asked: ${answer.kind === 'error' ? answer.detail : 'it is rate-limiting us'}.`);
  }
  const rate = BigInt(answer.rates[quote.speed] ?? 0);
  const fee = dividedUp(quote.amount * rate, 10_000n * BigInt(RATE_PER_BASIS_POINT));
  if (fee !== quote.fees.cctpExpected) {
    journal.surprise('Iris', `Its rate makes a fee of ${usdc(fee)}, and the quote ${usdc(quote.fees.cctpExpected)}`);
  }
}

async function verifyFunds(wallet: Wallet, chainId: number, balance: bigint, amount: bigint): Promise<void> {
  const [account, gasToken] = [`${checksummed(wallet.address)} on ${chainNameOf(chainId)}`, gasTokenOf(chainId)];
  if (balance < amount) throw new Stop(`${account} has ${usdc(balance)}, and needs ${usdc(amount)}.`);
  const { has, needs: forGas } = await wallet.gasFunds(GAS_FOR_BOTH);
  // Where gas is paid in USDC, it is the same balance with twelve more decimals.
  const needs = forGas + (gasToken === 'USDC' ? amount * 10n ** 12n : 0n);
  if (has < needs) {
    throw new Stop(`${account} has ${decimal(has, 18)} ${gasToken} for gas, and needs ${decimal(needs, 18)}.`);
  }
  if (await wallet.hasPendingTransaction()) {
    throw new Stop(`${account} has a pending transaction. If that is an earlier run's burn, use --resume.`);
  }
}
