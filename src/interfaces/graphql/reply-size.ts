import { setTimeout as sleep } from 'node:timers/promises';
import { TryLater } from '../../application/errors.js';
import { type IndexReader, InvalidQuery, type Row, type Selection } from '../../application/hyperlane/index-reader.js';
import { Turns } from '../../application/read-share.js';
import { LIMITS } from './limits.js';
import type { Fields } from './selection.js';

/** Each field of a JSON reply also costs the quotes, colon and comma of `"key":"value",`. */
const PUNCTUATION = 6;

const tooLarge = () =>
  new InvalidQuery(`Over the limit of ${LIMITS.replyBytes} bytes in a reply: ask for fewer rows or fields`);

/** All the GraphQL replies of a replica share this one allowance of memory. */
export class ReplyMemory {
  /** The replies that are being built or sent hold this many bytes together. */
  bytes = 0;
  /** Rows on their way from the database are not counted yet, so only one large read runs at a time. */
  readonly largeReads = new Turns({ atOnce: 1, waiting: 200, waitMs: 2000 }, { sleep });
}

/**
 * Counts one reply's bytes over all its root fields, before graphql-js builds it. A column counts once for each alias.
 * Message bodies are measured in the database, so those that do not fit are never fetched.
 */
export class ReplySize {
  private bytes = 0;
  private refusal: Error | null = null;

  constructor(
    private readonly reader: IndexReader,
    private readonly held: ReplyMemory,
  ) {}

  async select(selection: Selection, fields: Fields): Promise<Row[]> {
    const copies = [...fields.values()].filter((column) => column === 'message_body').length;
    const readUpTo = (limit: number) => {
      if (this.refusal) throw this.refusal;
      // Each byte of a message body takes two hex digits in the reply, once for each alias.
      return this.reader.select(selection, Math.floor(limit / (2 * Math.max(1, copies))));
    };
    const rows =
      (await readUpTo(LIMITS.smallReplyBytes)) ??
      (await this.held.largeReads.take(() => readUpTo(LIMITS.replyBytes - this.bytes)));
    if (!rows) throw (this.refusal ??= tooLarge());
    let bytes = 0;
    for (const [key, column] of fields) {
      // `__typename` is the only field that is no column, and its value is the relation's name.
      const valueOf = (row: Row) => (column === '__typename' ? selection.relation : row[column]);
      for (const row of rows) bytes += key.length + String(valueOf(row)).length + PUNCTUATION;
    }
    this.add(bytes);
    return rows;
  }

  /** Counts the part of the finished reply that came from introspection, which `select` never sees. */
  finish(json: string): string {
    this.add(Math.max(0, json.length - this.bytes));
    return json;
  }

  /** Gives the reply's bytes back to the replica's allowance, once the client has read the reply or has gone. */
  release(): void {
    this.held.bytes -= this.bytes;
    this.bytes = 0;
    // A root field can outlive its failed request, so it is refused any more memory, which nobody would release.
    this.refusal ??= new TryLater('The request has ended', 1);
  }

  private add(more: number): void {
    const total = this.bytes + more;
    if (total > LIMITS.replyBytes) this.refusal ??= tooLarge();
    if (total > LIMITS.smallReplyBytes && this.held.bytes + more > LIMITS.heldBytes)
      this.refusal ??= new TryLater('Too many large replies are being sent: try again', 1);
    if (this.refusal) throw this.refusal;
    this.bytes = total;
    this.held.bytes += more;
  }
}
