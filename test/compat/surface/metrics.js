/** Labels whose values are codes. The rest name chains, wallets, pools or loops. */
const CODED = ['status', 'reason', 'outcome', 'stage', 'result', 'kind', 'queue'];

/** Our metrics in a scrape, each with its type and labels. */
export function metricShapes(scrape) {
  const declared = [...scrape.matchAll(/^# TYPE ((?:xrelay|indexer)_\w+) (\w+)/gm)];
  const shapes = declared.map(([, name, type]) => {
    const samples = scrape.match(new RegExp(`^${name}(_count)?[{ ].*`, 'gm'));
    const labels = {};
    for (const [, label, value] of samples?.join().matchAll(/(\w+)="(.*?)"/g) ?? [])
      labels[label] = CODED.includes(label) ? [...new Set([...(labels[label] ?? []), value])].sort() : [];
    return [name, { type, labels: samples ? labels : null }];
  });
  return Object.fromEntries(shapes.sort(([a], [b]) => (a < b ? -1 : 1)));
}
