import type { ServedContract } from '../../../application/cctp/ports.js';
import { type Diagnosis, fail, ok, warn } from '../../../application/diagnosis.js';
import { NEXT_STEPS } from '../../../domain/cctp/next-steps.js';
import type { Route } from '../../../domain/cctp/route.js';
import { type Address, checksummed } from '../../../domain/hex.js';
import { codeAt } from '../contracts.js';
import type { RpcPool } from '../rpc-pool.js';
import { wrapperFunction } from './wrapper-function.js';

/** Checks one route of `xrelay.yaml` on one chain: its code, its transmitter's domain, its function and its owner. */
export async function diagnoseRoute(
  rpc: RpcPool,
  route: Route,
  { receiver, forQuotes }: Pick<ServedContract, 'receiver' | 'forQuotes'>,
  wallets: Address[],
): Promise<Diagnosis[]> {
  const { name, chain, kind, contract, domain, tokenMessenger, selector } = route;
  const subject = `Route ${name} on ${chain}`;
  await receiver.verify();
  const [variant, caller, { paused }, messengerCode, found] = await Promise.all([
    forQuotes.variant(),
    forQuotes.onlyCaller(),
    forQuotes.circle.minting(),
    codeAt(rpc, tokenMessenger),
    selector && wrapperFunction(rpc, route),
  ]);

  const problems: Diagnosis[] = [];
  if (messengerCode === '0x') {
    const text = `the TokenMessenger ${checksummed(tokenMessenger)} has no code`;
    problems.push(fail(subject, text, `Set chains.${chain}.cctp.tokenMessenger.`));
  }
  if (found === 'unsure') {
    const text = `the contract is a proxy, and nothing shows that it has the function ${selector ?? ''}`;
    problems.push(warn(subject, text, "Check the route's `function` against the contract's ABI."));
  }
  if (caller && !wallets.includes(caller)) {
    const text = `only its owner, ${checksummed(caller)}, may call the wrapper, and that is none of our wallets`;
    problems.push(fail(subject, text, NEXT_STEPS.not_owner));
  }
  if (paused) {
    problems.push(warn(subject, "Circle's transmitter, minter or USDC is paused", NEXT_STEPS.transmitter_paused));
  }
  const notes = [
    `${kind} through ${checksummed(contract)}`,
    `domain ${domain}`,
    variant && `the ${variant} ABI`,
    selector && `selector ${selector}`,
    caller && `sent by its owner ${checksummed(caller)}`,
  ];
  return problems.length > 0 ? problems : [ok(subject, notes.filter(Boolean).join(', '))];
}
