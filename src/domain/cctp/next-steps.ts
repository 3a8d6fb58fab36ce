import { ATTESTATION_TIMEOUT, CANCELLED, type JobSummary } from './job.js';
import { NOT_THE_MESSENGER } from './validation.js';
import type { WaitCode } from './wait-codes.js';

const RELEASE = 'release it in the console, or with POST /admin/jobs/<hash>/release';
const RETRY = 'retry it in the console, or with POST /admin/jobs/<hash>/retry';

/** What an operator does about each wait. */
export const NEXT_STEPS: Record<WaitCode, string> = {
  attestation: 'Wait: Circle attests once the source chain is final.',
  burn_not_found: 'If the burn is older than a few minutes, check its hash and source domain, and post it again.',
  iris_unavailable: "Run `xrelay doctor`, and check Circle's status page. Polling resumes by itself.",
  reattestation: 'Wait: Circle attests again once the source chain is final.',
  below_minimum: `To pay for it anyway, ${RELEASE}.`,
  gas_limit: `To pay for it anyway, ${RELEASE}.`,
  budget: `Wait for the 24 hours to roll on, raise the budget, or ${RELEASE}.`,
  xreserve_paused: `Wait for the pause to end. To let it fall back now, ${RELEASE}?fallBack=true.`,
  transmitter_paused: 'Wait for Circle to end the pause. The relay resumes by itself.',
  blacklisted: 'Only Circle can lift a blacklisting. The relay then resumes by itself.',
  mint_allowance: 'Wait for Circle to raise the allowance. The relay resumes by itself.',
  retry: 'Wait for the next try.',
  queue: 'Wait. If it lasts, check that the service runs, and add wallets.',
  paused: 'Resume sending, or a wallet, in the console.',
  funds: 'Send ETH to the wallets that `xrelay doctor` lists.',
  fee_cap: 'Wait for gas to fall, or raise the fee cap in the console.',
  node_unavailable: 'Run `xrelay doctor`, and mend or add an endpoint in ETHEREUM_RPC_URL.',
  signer_unavailable: "Run `xrelay doctor`, and check the signer's credentials.",
  mining: 'Wait: its fee is raised by itself, up to the cap.',
  other_router: 'Run a service with the earlier ROUTER_ADDRESS and chain until these jobs end.',
};

/** For a job that waits for nothing. */
export function nextStepAfter({ status, outcome, error, attestedAt }: JobSummary): string {
  if (status === 'confirmed') {
    if (outcome === 'operator_routed') return "The router's operator has the USDC, and should return it to the sender.";
    return outcome === 'fallback' ? 'None: the fallback recipient has the USDC, on Ethereum.' : 'None.';
  }
  if (error === ATTESTATION_TIMEOUT) return 'Check the hash and the source domain. Posting it again restarts it.';
  if (error === CANCELLED) return `An operator cancelled it. To undo that, ${RETRY}.`;
  if (error?.endsWith(NOT_THE_MESSENGER))
    return `If the burn is real, check IS_TESTNET and TOKEN_MESSENGER_ADDRESS, then ${RETRY}.`;
  if (attestedAt === null) return 'None here: the transaction holds no burn that this router can take.';
  return `The burn is still valid. Mend the cause, then ${RETRY}.`;
}
