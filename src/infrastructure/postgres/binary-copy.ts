import type { EntityManager } from 'typeorm';
import type { Hex } from '../../domain/hex.js';
import type { Column, Columns, Constants } from './bulk-statements.js';
import type { Connection } from './connection.js';

/** The format begins with this signature, no flags and no extension, and ends with a row of -1 fields. */
const HEADER = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');
const TRAILER = -1;
const NULL = -1;
/** PostgreSQL counts time in microseconds from the start of the year 2000. */
const EPOCH_SECONDS = 946_684_800;
/** A `numeric` is stored in groups of this many decimal digits. */
const GROUP = 4;
/** No fixed-size field is longer than this, which a 256-bit `numeric` with its header fits in. */
const LONGEST_NUMBER = 64;
const FIRST_GUESS_PER_FIELD = 24;

/**
 * Stores rows with COPY in PostgreSQL's binary format, which costs both sides less than an INSERT of arrays. COPY cannot
 * skip a row that is there already, so all must be new. It needs a transaction, and names from our own code.
 */
export async function copyAll<Row>(
  db: EntityManager,
  table: string,
  items: Row[],
  columns: Columns<Row>,
  constants: Constants,
): Promise<void> {
  if (items.length === 0) return;
  const names = [...Object.keys(columns), ...Object.keys(constants)];
  const fields = Object.values(columns);
  const shared = new Encoder(LONGEST_NUMBER);
  for (const value of Object.values(constants)) {
    if (typeof value === 'string') shared.text(value);
    else shared.bigint(value);
  }
  const [encoder, ending] = [new Encoder(items.length * names.length * FIRST_GUESS_PER_FIELD), shared.written()];
  encoder.raw(HEADER);
  for (const item of items) {
    encoder.count(names.length);
    for (const field of fields) encoder.field(field, item);
    encoder.raw(ending);
  }
  encoder.count(TRAILER);
  const connection = (await db.queryRunner?.connect()) as Connection;
  await connection.copyIn(`COPY ${table} (${names.join()}) FROM STDIN (FORMAT binary)`, encoder.written());
}

/** Writes fields into a buffer that grows. Each field is its length in bytes, and then its value. */
class Encoder {
  private buffer: Buffer;
  private at = 0;

  constructor(size: number) {
    this.buffer = Buffer.allocUnsafe(size);
  }

  written(): Buffer {
    return this.buffer.subarray(0, this.at);
  }

  raw(bytes: Buffer): void {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.at);
    this.at += bytes.length;
  }

  count(value: number): void {
    this.reserve(2);
    this.int16(value);
  }

  field<Row>(column: Column<Row>, item: Row): void {
    const value = column[1](item);
    this.reserve(LONGEST_NUMBER);
    if (value === null) this.int32(NULL);
    else if (typeof value === 'string') this.bytea(value);
    else if (column[0] === 'bigint') this.bigint(value);
    else if (column[0] === 'numeric') this.numeric(value);
    else if (column[0] === 'timestamp') this.bigint((Number(value) - EPOCH_SECONDS) * 1e6);
    else this.integer(Number(value));
  }

  text(value: string): void {
    const bytes = Buffer.from(value);
    this.reserve(4);
    this.int32(bytes.length);
    this.raw(bytes);
  }

  bigint(value: number | bigint): void {
    this.reserve(12);
    this.int32(8);
    if (typeof value === 'bigint') {
      this.at = this.buffer.writeBigInt64BE(value, this.at);
    } else {
      this.int32(Math.floor(value / 2 ** 32));
      this.int32(value | 0);
    }
  }

  private integer(value: number): void {
    this.int32(4);
    this.int32(value);
  }

  /** Hex is decoded here, because for values as short as a hash, a call of `Buffer.write` costs more than the work. */
  private bytea(hex: Hex): void {
    const length = hex.length / 2 - 1;
    this.reserve(4 + length);
    this.int32(length);
    const { buffer, at } = this;
    for (let index = 0; index < length; index++)
      buffer[at + index] = (nibble(hex.charCodeAt(2 * index + 2)) << 4) | nibble(hex.charCodeAt(2 * index + 3));
    this.at += length;
  }

  /** Writes a whole number that is not negative: its groups, the weight of the first, its sign and scale, its digits. */
  private numeric(value: number | bigint): void {
    const digits = String(value);
    const groups = Math.ceil(digits.length / GROUP);
    this.reserve(12 + 2 * groups);
    this.int32(8 + 2 * groups);
    this.int16(groups);
    this.int16(groups - 1);
    this.int32(0);
    for (let end = digits.length - GROUP * (groups - 1); end <= digits.length; end += GROUP)
      this.int16(Number(digits.slice(Math.max(0, end - GROUP), end)));
  }

  private int16(value: number): void {
    this.at = this.buffer.writeInt16BE(value, this.at);
  }

  private int32(value: number): void {
    this.at = this.buffer.writeInt32BE(value, this.at);
  }

  private reserve(bytes: number): void {
    if (this.at + bytes <= this.buffer.length) return;
    const larger = Buffer.allocUnsafe(2 * (this.at + bytes));
    this.buffer.copy(larger, 0, 0, this.at);
    this.buffer = larger;
  }
}

/** In ASCII, a digit's value is its low four bits, and a letter's is nine more. */
const nibble = (code: number): number => (code & 15) + 9 * (code >> 6);
