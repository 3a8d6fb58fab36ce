/** A row of `message_view`. Its id and hash are hex without `0x`, and its sums are decimal text. */
export interface ComparedMessage {
  id: string;
  delivered: boolean;
  delivery: string | null;
  payments: string;
  paid: string;
  gas: string;
}

/** The times are in UTC, and `to` is excluded. */
export interface MessageFilter {
  origin?: number[];
  destination?: number[];
  from?: string;
  to?: string;
}

type Totals = Record<'messages' | 'delivered' | 'payments' | 'paid', bigint>;
type DifferenceKind = 'only ours' | 'only theirs' | 'delivery' | 'payments';

export interface Comparison {
  ours: Totals;
  theirs: Totals;
  /** This lists only the kinds of difference that were found. */
  differences: { kind: DifferenceKind; count: number; examples: string[] }[];
}

const KINDS: DifferenceKind[] = ['only ours', 'only theirs', 'delivery', 'payments'];
const ASPECTS = [
  { kind: 'delivery', fields: ['delivered', 'delivery'] },
  { kind: 'payments', fields: ['payments', 'paid', 'gas'] },
] as const;

/** Merges two streams that are ordered by id. Of each kind of difference it keeps a count and the first examples. */
export async function compareMessages(
  ourRows: AsyncIterator<ComparedMessage, void>,
  theirRows: AsyncIterator<ComparedMessage, void>,
  maxExamples: number,
): Promise<Comparison> {
  const [ours, theirs] = [tally(ourRows), tally(theirRows)];
  const differences: Comparison['differences'] = KINDS.map((kind) => ({ kind, count: 0, examples: [] }));
  const note = (kind: DifferenceKind, id: string, detail = '') => {
    const difference = differences.find((each) => each.kind === kind);
    if (difference && difference.count++ < maxExamples) difference.examples.push(`0x${id}${detail}`);
  };

  let [our, their] = await Promise.all([ours.next(), theirs.next()]);
  while (our || their) {
    if (our && (!their || our.id < their.id)) {
      note('only ours', our.id);
      our = await ours.next();
    } else if (their && (!our || their.id < our.id)) {
      note('only theirs', their.id);
      their = await theirs.next();
    } else if (our && their) {
      for (const { kind, detail } of differencesBetween(our, their)) note(kind, our.id, detail);
      [our, their] = [await ours.next(), await theirs.next()];
    }
  }
  return { ours: ours.totals, theirs: theirs.totals, differences: differences.filter(({ count }) => count > 0) };
}

function differencesBetween(our: ComparedMessage, their: ComparedMessage) {
  return ASPECTS.flatMap(({ kind, fields }) => {
    const unlike = fields.filter((field) => our[field] !== their[field]);
    const details = unlike.map((field) => ` ${field}: ours ${String(our[field])}, theirs ${String(their[field])}`);
    return unlike.length > 0 ? { kind, detail: details.join(';') } : [];
  });
}

function tally(rows: AsyncIterator<ComparedMessage, void>) {
  const totals: Totals = { messages: 0n, delivered: 0n, payments: 0n, paid: 0n };
  async function next(): Promise<ComparedMessage | null> {
    const { done, value: row } = await rows.next();
    if (done) return null;
    totals.messages += 1n;
    totals.delivered += row.delivered ? 1n : 0n;
    totals.payments += BigInt(row.payments);
    totals.paid += BigInt(row.paid);
    return row;
  }
  return { totals, next };
}
