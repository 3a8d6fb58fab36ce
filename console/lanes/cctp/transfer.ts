import type { VNode } from 'preact';
import { h, type Child } from '../../kit/dom.js';
import { hash, onChain } from '../../kit/explorer.js';
import { count, dateTime, gwei, inGasToken, usdc, words } from '../../kit/format.js';
import { table } from '../../kit/table.js';
import type { TransferAttempt, TransferStory, TransferTry } from '../../kit/types.js';
import { ago, badge, below, card, facts, muted, quoted, type Tone } from '../../kit/widgets.js';
import { KINDS } from './routes.js';
import { endingOf, isWrapper, statusBadge } from './status.js';
import { waitOf } from './waits.js';

const ATTEMPT_TONES: Record<TransferAttempt['state'], Tone> = {
  pending: 'busy',
  replaced: 'plain',
  mined: 'busy',
  succeeded: 'good',
  reverted: 'bad',
};

function attemptsTable(attempts: TransferAttempt[], { chainId, gasToken }: TransferStory): VNode {
  return table({
    rows: attempts,
    key: ({ txHash }) => txHash,
    whenEmpty: 'Nothing was signed.',
    columns: [
      { title: 'Attempt', cell: ({ txHash, kind }) => [onChain(chainId, 'tx', txHash), below(words(kind))] },
      {
        title: 'State',
        cell: ({ state, blockNumber, final }) => [
          badge(ATTEMPT_TONES[state], words(state)),
          blockNumber !== null && below(`Block ${count(blockNumber)}${final ? ', final' : ''}`),
        ],
      },
      { title: 'Wallet', cell: ({ wallet, nonce }) => [onChain(chainId, 'address', wallet), below(`Nonce ${nonce}`)] },
      {
        title: 'Fee limit',
        end: true,
        cell: (attempt) => [gwei(attempt.maxFeePerGas), below(`Tip ${gwei(attempt.maxPriorityFeePerGas)}`)],
      },
      {
        title: 'Gas paid',
        end: true,
        cell: ({ gasPaidWei, gasLimit }) => [
          gasPaidWei === null ? muted('–') : inGasToken(gasPaidWei, gasToken),
          below(`Limit ${count(BigInt(gasLimit))} gas`),
        ],
      },
      { title: 'Signed', end: true, cell: ({ signedAt }) => muted(ago(signedAt)) },
    ],
  });
}

function trySection({ startedAt, problem, attempts }: TransferTry, index: number, transfer: TransferStory): VNode {
  const title = h(
    'h3',
    {},
    `Try ${index + 1} `,
    muted(dateTime(startedAt), attempts.length === 0 && ', nothing signed'),
  );
  return h(
    'div',
    { class: 'part' },
    title,
    problem !== null && h('p', {}, quoted(problem)),
    attempts.length > 0 && attemptsTable(attempts, transfer),
  );
}

/** A burn to a router names the router as its recipient, so the deposit's recipient is shown instead. */
function recipientOf({ kind, chainId, recipient, remoteRecipient, remoteDomain }: TransferStory): Child {
  if (kind !== 'xreserve') return onChain(chainId, 'address', recipient, true);
  if (remoteRecipient === null) return 'None: the hookData is empty or malformed';
  return [hash(remoteRecipient, { whole: true }), muted(` on domain ${remoteDomain ?? ''}`)];
}

/** Only a deposit into xReserve is attested for a remote chain, so any other transfer has no such row. */
function remoteAttestationOf({ outcome, finalized, remoteAttestation }: TransferStory): Child {
  if (remoteAttestation === null) {
    if (outcome !== 'forwarded') return null;
    return muted(finalized ? 'None seen' : 'None until the deposit is final');
  }
  const { messageHash, seenAt } = remoteAttestation;
  return [hash(messageHash, { whole: true }), below(`Signed by Circle, and seen at ${dateTime(seenAt)}`)];
}

export function transferCard(transfer: TransferStory, title: string): VNode {
  const { waitingFor, outcome, error, fallbackRecipient, kind, chainId, amountReceived } = transfer;
  const ending = outcome && endingOf(outcome, isWrapper(kind));
  const state = [
    transfer.released && badge('plain', 'Released'),
    waitingFor && badge(waitOf(waitingFor.code).tone, waitOf(waitingFor.code).title),
    ending && badge(ending.tone, ending.title),
    statusBadge(transfer.status),
  ];
  const figures = {
    Amount: usdc(transfer.amount),
    Received: amountReceived === null ? '–' : usdc(amountReceived),
    'Circle’s fee': usdc(transfer.cctpFee),
    'Relay fee earned': usdc(transfer.relayFee),
    'Gas paid': inGasToken(transfer.gasPaidWei, transfer.gasToken),
  };
  const figure = ([name, value]: [string, string]) => h('div', {}, h('dt', {}, name), h('dd', {}, value));
  return card(
    title,
    state,
    h('dl', { class: 'figures' }, Object.entries(figures).map(figure)),
    facts({
      Error: error === null ? null : quoted(error),
      Route: [transfer.route, muted(` (${KINDS[kind].title})`)],
      Destination: [transfer.chain, muted(` (domain ${transfer.destinationDomain})`)],
      [KINDS[kind].contract]: onChain(chainId, 'address', transfer.contract, true),
      Sender: hash(transfer.sender, { whole: true }),
      Recipient: recipientOf(transfer),
      'Fallback recipient': fallbackRecipient && onChain(chainId, 'address', fallbackRecipient, true),
      'Remote attestation': remoteAttestationOf(transfer),
      'CCTP nonce': hash(transfer.nonce, { whole: true }),
      'Transfer id': hash(transfer.transferId, { whole: true }),
    }),
    transfer.tries.map((tried, index) => trySection(tried, index, transfer)),
  );
}
