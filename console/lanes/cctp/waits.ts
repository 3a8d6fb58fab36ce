import type { WaitCode } from '../../kit/types.js';
import type { Tone } from '../../kit/widgets.js';

export interface Wait {
  /** `bad` is our own fault to mend, `warn` may need a decision, and `busy` is routine. */
  tone: Extract<Tone, 'bad' | 'warn' | 'busy'>;
  title: string;
  cause: string;
  next: string;
}

const wait = (tone: Wait['tone'], title: string, cause: string, next: string): Wait => ({ tone, title, cause, next });

const WAITS: Record<WaitCode, Wait> = {
  attestation: wait(
    'busy',
    'Awaiting attestation',
    'Circle has not attested the burn yet.',
    'Wait. A standard transfer takes from seconds to hours, by source chain.',
  ),
  burn_not_found: wait(
    'busy',
    'Burn not found',
    'Iris does not know the transaction: it is very new, or its hash or domain is wrong.',
    'If it is not on the source chain, cancel the job or let it time out.',
  ),
  iris_unavailable: wait(
    'warn',
    'Iris unavailable',
    'Circle’s attestation service is failing, or has rate-limited us.',
    'Polling resumes by itself. If it lasts, check Circle’s status and IRIS_API_URL.',
  ),
  reattestation: wait(
    'busy',
    'Awaiting a new attestation',
    'The attestation has expired or is refused on chain.',
    'Wait. Iris has been asked for a new one.',
  ),
  below_minimum: wait(
    'warn',
    'Below the minimum',
    'The amount is under MIN_AMOUNT, or the route’s minAmount.',
    'Release the job to relay it at your cost, or leave it held.',
  ),
  gas_limit: wait(
    'warn',
    'Needs too much gas',
    'The relay would need more gas than MAX_GAS_PER_RELAY, or the route’s maxGas.',
    'Release the job if it is worth the gas, or leave it held.',
  ),
  budget: wait(
    'warn',
    'Gas budget spent',
    'No daily gas budget that may pay for it has room: a client’s dailyBudget, or the chain’s (DAILY_GAS_BUDGET_ETH).',
    'Release the jobs that cannot wait, or raise the budget.',
  ),
  xreserve_paused: wait(
    'warn',
    'xReserve paused',
    'xReserve would refuse the deposit. After FALLBACK_HOLD_MS the transfer falls back.',
    'Wait for Circle to mend the cause, or release the job to pay its fallback recipient now.',
  ),
  transmitter_paused: wait(
    'warn',
    'Circle paused',
    'Circle’s transmitter, minter or USDC is paused.',
    'Only Circle can end it. The relay then goes by itself.',
  ),
  blacklisted: wait(
    'warn',
    'Account blacklisted',
    'USDC has blacklisted an account that the transfer must pay.',
    'Only Circle can lift it. Tell the sender.',
  ),
  mint_allowance: wait(
    'warn',
    'Mint allowance spent',
    'The minter’s USDC allowance is used up, or the minter has been removed.',
    'Only Circle can restore it. The relay then goes by itself.',
  ),
  retry: wait(
    'warn',
    'Retrying',
    'A try reverted, and the next one is due soon.',
    'Read the revert reason. After MAX_RETRIES the job fails, and you can retry it.',
  ),
  queue: wait(
    'busy',
    'Queued',
    'The transfer is ready, and waits for a wallet with room.',
    'Wait. If the queue keeps growing, look for a stuck wallet or add one.',
  ),
  paused: wait(
    'warn',
    'Paused by an operator',
    'Sending is paused on the destination, or every wallet there is draining.',
    'Resume sending, or a wallet, under Wallets.',
  ),
  funds: wait(
    'bad',
    'Out of funds',
    'No relayer wallet that may send it can pay for the gas on the destination.',
    'Send that chain’s gas token to an address under Wallets. The relay then goes by itself.',
  ),
  fee_cap: wait(
    'warn',
    'Gas over the cap',
    'The base fee is over the fee cap, or a sent transaction needs a higher fee than the cap allows.',
    'Raise the cap under Wallets, or wait for gas to fall.',
  ),
  node_unavailable: wait(
    'bad',
    'Node unavailable',
    'No endpoint of the destination gives a usable answer.',
    'Run xrelay doctor, and mend or add an endpoint in the chain’s rpc, or ETHEREUM_RPC_URL.',
  ),
  signer_unavailable: wait(
    'bad',
    'Signer unavailable',
    'The signer is failing.',
    'Run xrelay doctor, and check the signer’s credentials and permissions.',
  ),
  refused: wait(
    'bad',
    'Refused by the node',
    'The node will not take the transaction, and takes others. Tries go on, ever further apart.',
    'Ask the node’s provider about its words, or add an endpoint of another. To try again at once, cancel and retry.',
  ),
  mining: wait(
    'busy',
    'Being mined',
    'The transaction is sent, and waits for a block and its confirmations.',
    'Wait. If it is passed over, its fee is bumped up to the cap.',
  ),
  settlement: wait(
    'busy',
    'Settled by someone else',
    'The money has moved, and the transaction is being looked for.',
    'Wait. The job is confirmed when the search ends.',
  ),
  other_router: wait(
    'bad',
    'Made for another router',
    'The job was made for another router or chain than the one now configured.',
    'Run the service with that ROUTER_ADDRESS and chain until it ends, or cancel it.',
  ),
  not_allowed: wait(
    'busy',
    'Not allowed',
    'The route’s allow lists name neither the sender nor the recipient, and no client of the route has posted it.',
    'Leave it if it is a stranger’s. Otherwise release the job, or add the address to the route’s allow and restart.',
  ),
  forwarding: wait(
    'busy',
    'Left to others',
    'Circle was asked to forward the transfer, or the route’s delayMs gives others the first turn.',
    'Wait. It is relayed if nobody else has by then. Release the job to relay it now.',
  ),
  wrapper_reverts: wait(
    'warn',
    'Wrapper reverts',
    'The wrapper’s call reverts, so nothing is minted. Tries go on.',
    'Ask the wrapper’s owner to mend the cause. The relay then goes by itself.',
  ),
  hook_fails: wait(
    'warn',
    'Hook fails',
    'The hook would fail, and the wrapper would mint all the same. A hook cannot run twice, so the transfer is held.',
    'Mend what the hook calls, and the relay goes by itself. Or release the job to mint without the hook, for good.',
  ),
  not_owner: wait(
    'bad',
    'Not the wrapper’s owner',
    'Only the wrapper’s owner may call it, and that is none of the relayer’s wallets.',
    'Add the owner’s key to the relayer’s, or make one of its wallets the owner.',
  ),
  route_removed: wait(
    'bad',
    'Route removed',
    'The route that took the transfer is no longer configured, or no longer takes it.',
    'Put the route back in xrelay.yaml and restart. The relay then goes by itself.',
  ),
  fee_too_low: wait(
    'warn',
    'Fee too low',
    'The most that the burn offers as a relay fee is under the cost of gas, or under the fee that is required.',
    'If gas is the cause, the relay goes by itself when it falls. Release the job to relay it at your cost.',
  ),
};

/** During a rolling upgrade a newer replica may answer with a code that this page does not know. */
export const waitOf = (code: string): Wait =>
  Object.hasOwn(WAITS, code) ? WAITS[code as WaitCode] : wait('warn', code, 'An unknown wait.', 'Reload the page.');
