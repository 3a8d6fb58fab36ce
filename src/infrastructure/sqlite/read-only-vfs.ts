import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { devNull } from 'node:os';
import type { Sqlite3Static, WasmPointer } from '@sqlite.org/sqlite-wasm';

export const READ_ONLY_VFS = 'xrelay-read-only';

/**
 * Lets SQLite's WebAssembly build read the machine's files a page at a time, where its own file system would
 * hold whole copies in memory. It cannot write, lock or share memory, so WAL needs `locking_mode=EXCLUSIVE`.
 * `onError` hears the cause of a failure that SQLite knows only by a code.
 */
export function installReadOnlyVfs({ capi, wasm, vfs }: Sqlite3Static, onError: (error: unknown) => void): void {
  const files = new Map<WasmPointer, number>();
  const descriptorOf = (file: WasmPointer) => files.get(file) ?? -1;
  const pathAt = (name: WasmPointer) => wasm.cstrToJs(name) ?? '';
  const ignore = () => capi.SQLITE_OK;
  const refuse = () => capi.SQLITE_READONLY;
  // An exception must not unwind through SQLite's own frames.
  const attempt = (work: () => unknown): number => {
    try {
      work();
      return capi.SQLITE_OK;
    } catch (error) {
      onError(error);
      return capi.SQLITE_IOERR;
    }
  };

  const io = Object.assign(new capi.sqlite3_io_methods(), { $iVersion: 1 });
  const system = new capi.sqlite3_vfs();
  system.$iVersion = 1;
  system.$szOsFile = 8;
  system.$mxPathname = 4096;

  const read = (file: WasmPointer, buffer: WasmPointer, length: number, offset: number) => {
    const target = wasm.heap8u().subarray(buffer, buffer + length);
    const got = readSync(descriptorOf(file), target, 0, length, offset);
    target.fill(0, got);
    // SQLite would take the missing bytes for zeros. Only for the header does it ask without knowing the size.
    if (got < length && offset > 0) throw new Error('the file is truncated');
  };

  vfs.installVfs({
    io: {
      struct: io,
      methods: {
        xRead: (file, buffer, length, offset: number | bigint) =>
          attempt(() => read(file, buffer, length, Number(offset))),
        xFileSize: (file, out) => attempt(() => wasm.poke(out, fstatSync(descriptorOf(file)).size, 'i64')),
        xClose: (file) => attempt(() => closeSync(descriptorOf(file))),
        xCheckReservedLock: (_file, out) => attempt(() => wasm.poke(out, 0, 'i32')),
        xFileControl: () => capi.SQLITE_NOTFOUND,
        xSectorSize: () => 4096,
        xDeviceCharacteristics: () => 0,
        xLock: ignore,
        xUnlock: ignore,
        xSync: ignore,
        xWrite: refuse,
        xTruncate: refuse,
      },
    },
    vfs: {
      struct: system,
      name: READ_ONLY_VFS,
      methods: {
        xOpen: (_vfs, name, file, _flags, outFlags) =>
          attempt(() => {
            // SQLite expects to create the -wal that a clean shutdown has removed.
            files.set(file, openSync(existsSync(pathAt(name)) ? pathAt(name) : devNull, 'r'));
            // The pointer to the I/O methods is the only member of the sqlite3_file struct.
            wasm.poke(file, io.pointer, '*');
            if (outFlags) wasm.poke(outFlags, capi.SQLITE_OPEN_READONLY, 'i32');
          }),
        xAccess: (_vfs, name, _flags, out) => attempt(() => wasm.poke(out, Number(existsSync(pathAt(name))), 'i32')),
        xFullPathname: (_vfs, name, room, out) => attempt(() => wasm.cstrncpy(out, name, room)),
        xDelete: refuse,
      },
    },
  });
}
