import { setFlagsFromString } from 'node:v8';
import { MessageError } from '../domain/cctp/message.js';
import type { Commands } from '../interfaces/cli/program.js';

/** The sandbox is built apart from the service, which it knows only as a process and an API. */
const importSandbox = (path: string): Promise<unknown> => import(import.meta.resolve(`#dist/sandbox/${path}`));

/** Each command loads only what it needs, so that `decode` and `--help` do not wait for Nest. */
export const commands: Commands = {
  async serve() {
    spareMemory();
    return (await import('./serve.js')).serve();
  },
  doctor: async () => (await import('./cli/doctor.js')).doctor(),
  selftest: async (options) => (await import('./cli/selftest.js')).selftest(options),
  migrate: async () => (await import('./cli/database-commands.js')).migrate(),
  status: async (hash) => (await import('./cli/database-commands.js')).status(hash),
  report: async (period) => (await import('./cli/database-commands.js')).report(period),
  hyperlaneConfig: async (request) => (await import('./cli/hyperlane/config.js')).printConfig(request),
  hyperlaneCompare: async (request) => (await import('./cli/hyperlane/compare.js')).compare(request),
  interopDrips: async (request) => (await import('./cli/interop/drips.js')).drips(request),

  async demo(name) {
    const { runDemo } = (await importSandbox('demo/main.js')) as { runDemo: Commands['demo'] };
    return runDemo(name);
  },

  async serveDemo(options) {
    const { runBackend } = (await importSandbox('dev/main.js')) as { runBackend: Commands['serveDemo'] };
    return runBackend(options);
  },

  async decode(hex, options) {
    const { decode } = await import('../interfaces/cli/decode.js');
    const { recoverAttesters } = await import('../infrastructure/evm/cctp/attesters.js');
    try {
      console.log(decode(hex, options, recoverAttesters));
      return 0;
    } catch (error) {
      if (!(error instanceof MessageError)) throw error;
      console.error(`Cannot decode: ${error.message}`);
      return 1;
    }
  },
};

/** These flags must be set before the service's modules are loaded. Each saves memory at a small cost in CPU. */
function spareMemory(): void {
  // On a machine with much memory, V8 lets the heap grow to four times what is live.
  setFlagsFromString('--heap-growing-percent=50');
  // Optimizing undici's HTTP parser, which is WebAssembly, takes 40 MB for a moment.
  setFlagsFromString('--no-wasm-dynamic-tiering');
  setFlagsFromString('--no-wasm-tier-up');
}
