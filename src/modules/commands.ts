import { MessageError } from '../domain/cctp/message.js';
import type { Commands } from '../interfaces/cli/program.js';

/** The sandbox is built apart from the service, which it knows only as a process and an API. */
const importSandbox = (path: string): Promise<unknown> => import(import.meta.resolve(`#dist/sandbox/${path}`));

/** Each loads only what it needs, so that `decode` and `--help` do not wait for Nest. */
export const commands: Commands = {
  async serve() {
    const { serve } = await import('./serve.js');
    return serve();
  },

  doctor: async () => (await import('./cli/doctor.js')).doctor(),
  migrate: async () => (await import('./cli/migrate.js')).migrate(),
  status: async (hash) => (await import('./cli/status.js')).status(hash),
  report: async (period) => (await import('./cli/report.js')).report(period),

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
