import { ATTESTATION_TIMEOUT, DISPLACED, type JobSummary } from './job.js';
import { NOT_THE_MESSENGER } from './message.js';
import { CANCELLED } from './transfer.js';
import type { WaitCode } from './wait-codes.js';

const RELEASE = 'release it in the console, or with POST /admin/jobs/<hash>/release';
const RETRY = 'retry it in the console, or with POST /admin/jobs/<hash>/retry';

/** What an operator does about each wait. */
export const NEXT_STEPS: Record<WaitCode, string> = {
  attestation: 'Wait: Circle attests once the source chain is final.',
  burn_not_found: 'If the burn is older than a few minutes, check its hash and source domain, and post it again.',
  iris_unavailable: "Run `xrelay doctor`, and check Circle's status page. Polling resumes by itself.",
  reattestation: 'Wait for Circle to attest again. If the signatures are refused, `xrelay doctor` says why.',
  below_minimum: `To pay for it anyway, ${RELEASE}.`,
  gas_limit: `To pay for it anyway, ${RELEASE}.`,
  budget: `Wait for the 24 hours to roll on, raise the chain's budget or the client's \`dailyBudget\`, which must cover at least one relay, or ${RELEASE}.`,
  xreserve_paused: `Wait for Circle to mend the cause. To let it fall back now, ${RELEASE}?fallBack=true.`,
  transmitter_paused: 'Wait for Circle to end the pause. The relay resumes by itself.',
  blacklisted: 'Only Circle can lift a blacklisting. The relay then resumes by itself.',
  mint_allowance: 'Wait for Circle to restore the minter or its allowance. The relay resumes by itself.',
  retry: 'Wait for the next try.',
  queue: 'Wait. If it lasts, check that the service runs, and add wallets.',
  paused: 'Resume sending, or a wallet, in the console.',
  funds: "Send the chain's gas token to the wallets that `xrelay doctor` lists.",
  fee_cap: 'Wait for gas to fall, or raise the fee cap in the console.',
  node_unavailable:
    "Mend or add an endpoint in ETHEREUM_RPC_URL, or the chain's `rpc`. If a signed relay waits, check the private ones too.",
  signer_unavailable: "Run `xrelay doctor`, and check the signer's credentials.",
  refused: `Ask the node's provider, or add an endpoint of another. To try again at once, cancel the job and ${RETRY}.`,
  mining: 'Wait: its fee is raised by itself, up to the cap.',
  settlement: 'Wait: the money has moved, and the job is confirmed when the search ends.',
  other_router: 'Run a service with the earlier ROUTER_ADDRESS and chain until these jobs end.',
  fee_too_low: `Wait for gas to fall, or ${RELEASE}. The user can also relay it themselves.`,
  not_allowed: `Post it with a client's key, add the sender or the recipient to the route's \`allow\` and restart, or ${RELEASE}.`,
  forwarding: `Wait: it is relayed if nobody else has by then. To relay it now, ${RELEASE}.`,
  wrapper_reverts: "Ask the wrapper's owner to mend the cause. The relay resumes by itself.",
  hook_fails: `Mend what the hook calls. To mint without the hook, for good, ${RELEASE}?fallBack=true.`,
  not_owner: "Add the owner's key to the relayer's, or make one of its wallets the owner.",
  route_removed: 'Put the route back in xrelay.yaml and restart. The relay then resumes by itself.',
};

/** Says what an operator does about a job that waits for nothing. */
export function nextStepAfter({ status, outcome, error, attestedAt }: JobSummary): string {
  if (status === 'confirmed') {
    if (outcome === 'operator_routed') return "The router's operator has the USDC, and should return it to the sender.";
    return outcome === 'fallback' ? 'None: the fallback recipient has the USDC, on the destination chain.' : 'None.';
  }
  if (error === ATTESTATION_TIMEOUT) return 'Check the hash and the source domain. Posting it again restarts it.';
  if (error === DISPLACED)
    return 'MAX_OPEN_JOBS was reached before Iris knew the hash, or before a list or a client admitted the burn. Posting it again restarts it.';
  if (error === CANCELLED) return `An operator cancelled it. To undo that, ${RETRY}.`;
  if (error?.endsWith(NOT_THE_MESSENGER))
    return `If the burn is real, check IS_TESTNET and TOKEN_MESSENGER_ADDRESS, then ${RETRY}.`;
  if (attestedAt === null) return 'No route takes its burns. If you add one that does, post the job again.';
  return `The burn is still valid. Mend the cause, then ${RETRY}.`;
}
