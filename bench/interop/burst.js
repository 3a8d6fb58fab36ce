import { stopwatch } from '../hyperlane/cpu.js';
import { peakMemory } from '../relay/stage.js';
import { timeBurst } from './blocks.js';
import { onStage } from './stage.js';

const LIMIT_MS = 80_000;

export function burst(count) {
  return onStage(async (stage) => {
    const service = await stage.serve();
    const read = stopwatch({ xrelay: service.pid, 'destination anvil': stage.destination.anvil.pid });
    const timed = await timeBurst(stage, count, LIMIT_MS);
    return { ...timed, cpu: read().cpu, memory: await peakMemory(service.pid) };
  });
}
