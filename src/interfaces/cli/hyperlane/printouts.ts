import type { Comparison } from '../../../application/hyperlane/compare-messages.js';
import type { NamedDeployment } from '../../../domain/hyperlane/registry.js';
import { isEnvironment, type Selection } from '../../../domain/hyperlane/rollout.js';

type Note = Selection['leftOut'][number];

/** Lists what an operator should check in a configuration, which was asked for by these `names`. */
export function selectionNotes({ chains, leftOut }: Selection, names: string[]): string[] {
  const caveats = chains.flatMap(caveatsOf);
  if (!names.some(isEnvironment)) return caveats.map(({ name, why }) => `${name}: ${why}`);

  const isMixed = new Set(chains.map(({ testnet }) => testnet)).size > 1;
  return [
    ...grouped(leftOut).map(({ why, list }) => `Left out, because ${why}: ${list}`),
    ...grouped(caveats).map(({ why, list }) => `${list}: ${why}`),
    ...(isMixed ? ['This mixes testnets and mainnets, which belong in separate deployments'] : []),
  ];
}

function caveatsOf({ name, disabled, firstBlock, interchainGasPaymaster }: NamedDeployment): Note[] {
  const caveats: string[] = [];
  if (disabled) caveats.push('the registry marks it as disabled');
  if (!firstBlock) caveats.push('the registry has no first block, so history is read from the genesis');
  if (!interchainGasPaymaster) caveats.push('the registry has no paymaster, so no payment is indexed');
  return caveats.map((why) => ({ name, why }));
}

/** An environment has too many chains for a line each, so those with the same reason share one. */
function grouped(notes: Note[]) {
  const namesWith = (why: string) => new Set(notes.filter((note) => note.why === why).map(({ name }) => name));
  return [...new Set(notes.map(({ why }) => why))].map((why) => ({ why, list: [...namesWith(why)].join(' ') }));
}

export function formatComparison({ ours, theirs, differences }: Comparison): string {
  const row = (name: string, ...cells: (string | bigint)[]) =>
    name.padEnd(12) + cells.map((cell) => ` ${String(cell)}`.padStart(26)).join('');
  const found = differences.map(({ kind, count, examples }) => [`\n${kind}: ${count}`, ...examples].join('\n  '));
  return [
    row('', 'ours', 'theirs'),
    row('messages', ours.messages, theirs.messages),
    row('delivered', ours.delivered, theirs.delivered),
    row('payments', ours.payments, theirs.payments),
    row('paid (wei)', ours.paid, theirs.paid),
    ...(found.length > 0 ? found : ['\nNo difference']),
  ].join('\n');
}
