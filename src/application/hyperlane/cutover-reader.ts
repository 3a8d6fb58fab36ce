import type { Hex } from '../../domain/hex.js';
import { allEnded, type Clock } from '../runtime.js';
import {
  conjuncts,
  type Filter,
  type IndexReader,
  InvalidQuery,
  type MessageRecord,
  type Order,
  outOfTime,
  READ_TIMEOUT_MS,
  type Row,
  type Select,
  type Selection,
  type Value,
  withoutTies,
} from './index-reader.js';
import { compareRows } from './row-order.js';

/** A message source is a database with a `message_view`. Its ids, like ours, rise with the time of the block. */
export interface MessageSource {
  /** Runs reads that all see the database as it was at the first of them. */
  snapshot<Result>(work: (select: Select) => Promise<Result>): Promise<Result>;
}

/** A side is our index or the scraper's database, with the domains that it answers for. */
interface Side {
  isOurs: boolean;
  select: Select;
  owns(domain: Value | null | undefined): boolean;
  ownedIn(column: string): Filter;
}

interface Candidate {
  side: Side;
  row: Row;
  /** This flag is false if the message is shown from the other side, or not at all. */
  isShown: boolean;
}

const NEWEST_FIRST: Order[] = [{ column: 'id', descending: true, nullsFirst: true }];
const DELIVERED: Filter = { kind: 'compare', column: 'is_delivered', operator: 'eq', value: true };
const DECIDING_COLUMNS = ['msg_id', 'is_delivered', 'origin_domain_id', 'destination_domain_id'];
const LARGEST_BATCH = 10_000;
/** After this many of our rows have proved delivered elsewhere, `stillInFlight` takes over from checking each. */
const MOST_HIDDEN = 2000;

/**
 * Serves `message_view` from two databases while chains move from Hyperlane's scraper to our index. Our index answers
 * for the domains that are cut over, and the scraper for all others. Each message is one whole row of one side:
 *
 * - The side that answers for its origin says whether the message exists, and normally gives the row.
 * - If that row is undelivered, and the other side answers for the destination and has the delivery, then the other
 *   side gives the row. Otherwise a message to a chain that we do not follow would look in flight for ever.
 *
 * Each side lists its matches in the query's order. The two lists are merged until the page is full, and only then are
 * the page's columns read.
 */
export class CutoverReader implements IndexReader {
  constructor(
    private readonly index: IndexReader & MessageSource,
    private readonly scraper: MessageSource,
    /** These domains are signed, as `message_view` holds them. */
    private readonly cutOver: number[],
    private readonly clock: Pick<Clock, 'now'>,
  ) {}

  message(id: Hex): Promise<MessageRecord> {
    return this.index.message(id);
  }

  async select(selection: Selection, maxBodyBytes: number): Promise<Row[] | null> {
    const { relation, filter, order, distinctOn } = selection;
    const isOursAlone = ['origin_domain_id', 'destination_domain_id'].every((end) => this.isCutOver(filter, end));
    if (relation !== 'message_view' || isOursAlone) return this.index.select(selection, maxBodyBytes);
    if ([...order.map(({ column }) => column), ...distinctOn].includes('message_body'))
      throw new InvalidQuery("message_body cannot order messages while some come from the scraper's database");

    if (selection.confirmations > 0) {
      throw new InvalidQuery(
        "confirmations cannot be counted in the scraper's database: filter origin_domain_id and destination_domain_id to chains that are cut over",
      );
    }

    // The scraper is entered first and admits fewer readers, so that one that hangs cannot take all of our connections.
    return this.scraper.snapshot((theirs) =>
      this.index.snapshot(async (ours) => {
        const sides = [this.side(ours, true), this.side(theirs, false)] as const;
        return readPage(sides, await this.findPage(sides, selection), selection, maxBodyBytes);
      }),
    );
  }

  /** Says whether a filter lets through only domains that are cut over, in this column. */
  private isCutOver(filter: Filter, column: string): boolean {
    return conjuncts(filter).some((part) => {
      if (!('column' in part) || part.column !== column) return false;
      const allowed =
        part.kind === 'in' ? part.values : part.kind === 'compare' && part.operator === 'eq' && [part.value];
      return allowed && allowed.every((domain) => this.cutOver.includes(Number(domain)));
    });
  }

  private side(select: Select, isOurs: boolean): Side {
    return {
      isOurs,
      select,
      owns: (domain) => this.cutOver.includes(Number(domain)) === isOurs,
      ownedIn: (column) => {
        const isCutOver: Filter = { kind: 'in', column, values: this.cutOver };
        return isOurs ? isCutOver : { kind: 'not', of: isCutOver };
      },
    };
  }

  private async findPage([ours, theirs]: readonly [Side, Side], selection: Selection): Promise<Candidate[]> {
    const { distinctOn, limit, offset } = selection;
    const endsAt = this.clock.now() + READ_TIMEOUT_MS;
    const byDistinct = distinctOn.map((column) => ({ column, descending: false, nullsFirst: false }));
    const order = withoutTies([selection.order, byDistinct].find(({ length }) => length > 0) ?? NEWEST_FIRST);
    const ordered = { ...selection, order };
    const lists = [candidatesOf(ours, theirs, ordered), candidatesOf(theirs, ours, ordered)];
    const queues = await allEnded(lists.map(async (list) => ({ list, head: (await list.next()).value })));

    const found: Candidate[] = [];
    while (found.length < offset + limit) {
      if (this.clock.now() > endsAt) throw outOfTime();
      const queue = queues.reduce((a, b) =>
        !b.head || (a.head && compareRows(order, a.head.row, b.head.row) <= 0) ? a : b,
      );
      const { head } = queue;
      if (!head) break;
      const last = found.at(-1)?.row;
      const isRepeat = last && distinctOn.length > 0 && compareRows(byDistinct, last, head.row) === 0;
      if (head.isShown && !isRepeat) found.push(head);
      if (found.length < offset + limit) queue.head = (await queue.list.next()).value;
    }
    return found.slice(offset);
  }
}

/** Lists a side's matches in order. Rows that are not shown stay in the list, so that the merge can stop among them. */
async function* candidatesOf(side: Side, other: Side, selection: Selection): AsyncGenerator<Candidate, undefined> {
  const deliveredHere: Filter = { kind: 'and', of: [side.ownedIn('destination_domain_id'), DELIVERED] };
  const mayShow: Filter = { kind: 'or', of: [side.ownedIn('origin_domain_id'), deliveredHere] };
  const filter: Filter = { kind: 'and', of: [selection.filter, mayShow] };
  const columns = [
    ...new Set([...DECIDING_COLUMNS, ...selection.order.map(({ column }) => column), ...selection.distinctOn]),
  ];
  const isFromHere = (row: Row) => side.owns(row.origin_domain_id);
  const isDecided = (row: Row) =>
    isFromHere(row) && (row.is_delivered === true || side.owns(row.destination_domain_id));

  const read = async (query: Partial<Selection>) =>
    (await side.select({ ...selection, columns, filter, distinctOn: [], ...query }, 0)) ?? [];
  async function judge(rows: Row[]): Promise<Candidate[]> {
    const undecided = rows.filter((row) => !isDecided(row));
    const twins = await other.select(lookUp(selection, undecided, ['is_delivered']), 0);
    const isDeliveredThere = new Map(twins?.map((twin) => [twin.msg_id, twin.is_delivered]));
    return rows.map((row) => {
      const there = isDeliveredThere.get(row.msg_id);
      return { side, row, isShown: isFromHere(row) ? there !== true : there === false };
    });
  }

  let limit = selection.offset + selection.limit;
  let hidden = 0;
  for (let offset = 0; ; offset += limit, limit = Math.min(4 * limit, LARGEST_BATCH)) {
    const batch = await judge(await read({ limit, offset }));
    yield* batch;
    const last = batch.at(-1);
    if (!last || batch.length < limit) return;
    hidden += batch.filter(({ isShown }) => !isShown).length;
    const narrowed = side.isOurs && hidden >= MOST_HIDDEN ? await stillInFlight(side, other, selection) : null;
    if (!narrowed) continue;
    for (let skip = 0; ; skip += LARGEST_BATCH) {
      const rest = await read({ filter: { kind: 'and', of: [filter, narrowed] }, limit: LARGEST_BATCH, offset: skip });
      yield* await judge(rest.filter((row) => compareRows(selection.order, last.row, row) < 0));
      if (rest.length < LARGEST_BATCH) return;
    }
  }
}

/**
 * All our messages to a chain that we do not follow look undelivered, and a busy route has too many to check one by one.
 * So a search for undelivered ones goes on with only those that the scraper lists as undelivered too. This misses an old
 * message that the scraper lacks, whose delivery neither side can know. Any other search gives null, and so does one
 * with more matches in the scraper than a batch holds.
 */
async function stillInFlight(ours: Side, theirs: Side, selection: Selection): Promise<Filter | null> {
  const wantsUndelivered = conjuncts(selection.filter).some(
    (part) =>
      part.kind === 'compare' && part.column === 'is_delivered' && part.operator === 'eq' && part.value === false,
  );
  if (!wantsUndelivered) return null;
  const of = [selection.filter, ours.ownedIn('origin_domain_id'), theirs.ownedIn('destination_domain_id')];
  const query = { columns: ['msg_id'], distinctOn: [], limit: LARGEST_BATCH, offset: 0 };
  const rows = (await theirs.select({ ...selection, ...query, filter: { kind: 'and', of } }, 0)) ?? [];
  if (rows.length === LARGEST_BATCH) return null;
  return { kind: 'or', of: [ours.ownedIn('destination_domain_id'), lookUp(selection, rows, []).filter] };
}

/** Makes the selection that reads some columns of the messages in `rows`. */
const lookUp = (selection: Selection, rows: Row[], columns: string[]): Selection => ({
  ...selection,
  columns: [...new Set(['msg_id', ...columns])],
  filter: { kind: 'in', column: 'msg_id', values: rows.map(({ msg_id }) => String(msg_id)) },
  order: [],
  distinctOn: [],
  limit: rows.length,
  offset: 0,
});

async function readPage(sides: readonly Side[], page: Candidate[], selection: Selection, maxBodyBytes: number) {
  const byId = new Map<unknown, Row>();
  let bodyBytes = 0;
  for (const side of sides) {
    const wanted = page.filter((candidate) => candidate.side === side).map(({ row }) => row);
    const rows = await side.select(lookUp(selection, wanted, selection.columns), maxBodyBytes - bodyBytes);
    if (!rows) return null;
    for (const row of rows) {
      byId.set(row.msg_id, row);
      // A body is written as `\x` and two digits for each byte.
      if (typeof row.message_body === 'string') bodyBytes += row.message_body.length / 2 - 1;
    }
  }
  return page.map(({ row }) => byId.get(row.msg_id)).filter((row) => row !== undefined);
}
