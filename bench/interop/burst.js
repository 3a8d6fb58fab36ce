import { stopwatch } from '../hyperlane/cpu.js';
import { peakMemory } from '../relay/stage.js';
import { timeBurst } from './blocks.js';
import { onStage } from './stage.js';

const LIMIT_MS = 80_000;

export function burst(count) {
  return onStage(async (stage) => {
    const { pid, postgresPid } = await stage.serve();
    const read = stopwatch({ xrelay: pid, PostgreSQL: postgresPid, 'destination anvil': stage.destination.anvil.pid });
    const timed = await timeBurst(stage, count, LIMIT_MS);
    return { ...timed, cpu: read().cpu, memory: await peakMemory(pid) };
  });
}
