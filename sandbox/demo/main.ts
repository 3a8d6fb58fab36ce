import { cctpDemo } from './cctp/play.js';
import { hyperlaneDemo } from './hyperlane/play.js';
import { interopDemo } from './interop/play.js';
import { type Demo, Stage } from './stage.js';
import { bold, dim, green, print, red } from './terminal.js';

const INTERRUPTED = 130;

const DEMOS = { cctp: cctpDemo, hyperlane: hyperlaneDemo, interop: interopDemo } satisfies Record<string, Demo>;

/** Plays one demo with the real service in a local world. Resolves to the exit code. */
export async function runDemo(name: keyof typeof DEMOS): Promise<number> {
  const demo: Demo = DEMOS[name];
  const stage = new Stage();
  try {
    print(`${bold('xrelay demo')}  ${dim(`${demo.subject}, all on this machine`)}\n`);
    if (!(await demo.play(stage))) throw new Error('The chain does not show what was expected');
    print(`\n${green(demo.success)}`);
    return 0;
  } catch (error) {
    if (stage.signal.aborted) {
      print(dim('\nInterrupted. Stopping…'));
      return INTERRUPTED;
    }
    print(`\n${red('The demo failed.')} ${stage.explain(error)}`);
    return 1;
  } finally {
    await stage.close();
  }
}
