import { closeSync, openSync, readSync } from 'node:fs';

const HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
/** Its lowest bit is set where checksums are big-endian. */
const MAGIC = 0x377f0682;

type Checksum = readonly [number, number];

/**
 * SQLite reads a -wal up to its first bad frame, and says nothing. That is right for a write which a crash
 * cut short, but if a commit follows, jobs would be lost: this throws then.
 * The layout is at https://sqlite.org/fileformat2.html#the_write_ahead_log.
 */
export function checkWal(path: string): void {
  const descriptor = openSync(path, 'r');
  try {
    checkFrames((into) => readSync(descriptor, into) === into.byteLength);
  } finally {
    closeSync(descriptor);
  }
}

function checkFrames(readNext: (into: DataView) => boolean): void {
  const header = new DataView(new ArrayBuffer(HEADER_BYTES));
  if (!readNext(header)) return;
  const littleEndian = header.getUint32(0) === MAGIC;
  let checksum = extend([0, 0], header, 0, 24, littleEndian);
  if (header.getUint32(0) >>> 1 !== MAGIC >>> 1 || !isStoredAt(header, 24, checksum)) {
    throw new Error('its -wal has a damaged header');
  }

  const frame = new DataView(new ArrayBuffer(FRAME_HEADER_BYTES + header.getUint32(8)));
  let firstBad: number | null = null;
  for (let number = 1; readNext(frame); number++) {
    // A frame with another salt is left over from before the last checkpoint.
    const current = frame.getBigUint64(8) === header.getBigUint64(16);
    const commits = frame.getUint32(4) !== 0;
    if (firstBad === null) {
      checksum = extend(checksum, frame, 0, 8, littleEndian);
      checksum = extend(checksum, frame, FRAME_HEADER_BYTES, frame.byteLength, littleEndian);
      if (!current || !isStoredAt(frame, 16, checksum)) firstBad = number;
    } else if (current && commits) {
      throw new Error(`its -wal is damaged at frame ${firstBad}, and later commits would be lost`);
    }
  }
}

function extend([a, b]: Checksum, bytes: DataView, from: number, to: number, littleEndian: boolean): Checksum {
  for (let at = from; at < to; at += 8) {
    a = (a + bytes.getInt32(at, littleEndian) + b) | 0;
    b = (b + bytes.getInt32(at + 4, littleEndian) + a) | 0;
  }
  return [a, b];
}

const isStoredAt = (bytes: DataView, at: number, [a, b]: Checksum): boolean =>
  bytes.getInt32(at) === a && bytes.getInt32(at + 4) === b;
