import type { WaitCode } from '../../kit/types.js';
import type { Tone } from '../../kit/widgets.js';

export interface Wait {
  /** `bad` is our own fault to mend, `warn` may need a decision, and `busy` ends by itself. */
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
    'The amount is under MIN_AMOUNT.',
    'Release the job to relay it at your cost, or leave it held.',
  ),
  gas_limit: wait(
    'warn',
    'Needs too much gas',
    'The relay would need more gas than MAX_GAS_PER_RELAY.',
    'Release the job if it is worth the gas, or leave it held.',
  ),
  budget: wait(
    'warn',
    'Gas budget spent',
    'DAILY_GAS_BUDGET_ETH is used up.',
    'Release the jobs that cannot wait, or raise the budget.',
  ),
  xreserve_paused: wait(
    'warn',
    'xReserve paused',
    'xReserve, or its remote domain, is paused. After FALLBACK_HOLD_MS the transfer falls back.',
    'Wait for the pause to end, or release the job to pay its fallback recipient now.',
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
    'The minter’s USDC allowance is used up.',
    'Only Circle can raise it. The relay then goes by itself.',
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
    'Sending is paused, or every wallet is draining.',
    'Resume sending, or a wallet, under Wallets.',
  ),
  funds: wait(
    'bad',
    'Out of ETH',
    'No relayer wallet can pay for the gas.',
    'Send ETH to an address under Wallets. The relay then goes by itself.',
  ),
  fee_cap: wait(
    'warn',
    'Gas over the cap',
    'Gas costs more than the fee cap.',
    'Raise the cap under Wallets, or wait for gas to fall.',
  ),
  node_unavailable: wait(
    'bad',
    'Node unavailable',
    'No Ethereum endpoint gives a usable answer.',
    'Run xrelay doctor, and mend or add an endpoint in ETHEREUM_RPC_URL.',
  ),
  signer_unavailable: wait(
    'bad',
    'Signer unavailable',
    'The signer is failing.',
    'Run xrelay doctor, and check the signer’s credentials and permissions.',
  ),
  mining: wait(
    'busy',
    'Being mined',
    'The transaction is sent, and waits for a block and its confirmations.',
    'Wait. If it is passed over, its fee is bumped up to the cap.',
  ),
  other_router: wait(
    'bad',
    'Made for another router',
    'The job was made for another router or chain than the one now configured.',
    'Run the service with that ROUTER_ADDRESS and chain until it ends, or cancel it.',
  ),
};

/** During a rolling upgrade a newer replica may answer with a code that this page does not know. */
export const waitOf = (code: string): Wait =>
  Object.hasOwn(WAITS, code) ? WAITS[code as WaitCode] : wait('warn', code, 'An unknown wait.', 'Reload the page.');
