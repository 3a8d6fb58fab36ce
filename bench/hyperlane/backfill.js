import { EVENTS_PER_DISPATCH } from './chain.js';
import { floor } from './floor.js';
import { ponderBackfill } from './ponder.js';
import { xrelayBackfill } from './xrelay.js';

/** The contenders take turns on one node. Each gets its middle run by time, and the largest memory of any. */
export async function backfill(stage, chain, { node, rounds, ponderApp }) {
  const runs = { floor: [], xrelay: [], ponder: [] };
  for (let round = 0; round < rounds; round++) {
    const { truth, ...timing } = await floor(chain, node);
    runs.floor.push(timing);
    runs.xrelay.push(await xrelayBackfill(stage, chain, node, truth));
    if (ponderApp) runs.ponder.push(await ponderBackfill(stage, ponderApp, chain, node, truth));
  }
  const summary = (own) => {
    const middle = own.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(own.length / 2)];
    const memory = Math.max(...own.map((run) => run.memory));
    return middle && { ...middle, memory, rate: (chain.dispatches * EVENTS_PER_DISPATCH) / middle.seconds };
  };
  return Object.fromEntries(Object.entries(runs).map(([name, own]) => [name, summary(own)]));
}
