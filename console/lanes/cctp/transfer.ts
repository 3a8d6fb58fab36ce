import { h, type Child } from '../../kit/dom.js';
import { hash, onChain } from '../../kit/explorer.js';
import { count, dateTime, eth, gwei, usdc, words } from '../../kit/format.js';
import { table } from '../../kit/table.js';
import type { TransferAttempt, TransferStory, TransferTry } from '../../kit/types.js';
import { ago, badge, card, facts, muted, quoted, type Tone } from '../../kit/widgets.js';
import { OUTCOMES, statusBadge } from './status.js';
import { waitOf } from './waits.js';

const ATTEMPT_TONES: Record<TransferAttempt['state'], Tone> = {
  pending: 'busy',
  replaced: 'plain',
  mined: 'busy',
  succeeded: 'good',
  reverted: 'bad',
};

const below = (text: Child) => h('small', {}, muted(text));

function attemptsTable(attempts: TransferAttempt[], chainId: number): HTMLElement {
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
          gasPaidWei === null ? muted('–') : eth(gasPaidWei),
          below(`Limit ${count(BigInt(gasLimit))} gas`),
        ],
      },
      { title: 'Signed', end: true, cell: ({ signedAt }) => muted(ago(signedAt)) },
    ],
  });
}

function trySection({ startedAt, problem, attempts }: TransferTry, index: number, chainId: number): HTMLElement {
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
    attempts.length > 0 && attemptsTable(attempts, chainId),
  );
}

export function transferCard(transfer: TransferStory, title: string, chainId: number): HTMLElement {
  const { waitingFor, outcome, error, fallbackRecipient, remoteRecipient, remoteDomain } = transfer;
  const state = [
    transfer.released && badge('plain', 'Released'),
    waitingFor && badge(waitOf(waitingFor.code).tone, waitOf(waitingFor.code).title),
    outcome && badge(OUTCOMES[outcome].tone, OUTCOMES[outcome].title),
    statusBadge(transfer.status),
  ];
  const figures = {
    Amount: usdc(transfer.amount),
    'Circle’s fee': usdc(transfer.cctpFee),
    'Relay fee earned': usdc(transfer.relayFee),
    'Gas paid': eth(transfer.gasPaidWei),
  };
  const figure = ([name, value]: [string, string]) => h('div', {}, h('dt', {}, name), h('dd', {}, value));
  return card(
    title,
    state,
    h('dl', { class: 'figures' }, Object.entries(figures).map(figure)),
    facts({
      Error: error === null ? null : quoted(error),
      Sender: hash(transfer.sender, { whole: true }),
      Recipient:
        remoteRecipient === null
          ? 'None: the hookData is empty or malformed'
          : [hash(remoteRecipient, { whole: true }), muted(` on domain ${remoteDomain ?? ''}`)],
      'Fallback recipient': fallbackRecipient && onChain(chainId, 'address', fallbackRecipient, true),
      'CCTP nonce': hash(transfer.nonce, { whole: true }),
      'Transfer id': hash(transfer.transferId, { whole: true }),
    }),
    transfer.tries.map((tried, index) => trySection(tried, index, chainId)),
  );
}
