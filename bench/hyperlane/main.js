// Usage: node bench/hyperlane/main.js [part ...] [flags]. With no part, all run. The method is in docs/performance.md.
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { backfill } from './backfill.js';
import { startChain } from './chain.js';
import { installPonder } from './ponder.js';
import { record, startReplay } from './replay.js';
import { showBackfill, showTimes } from './report.js';
import { keeping, onStage } from './stage.js';
import { blockToRow, reorgToRow } from './tip.js';

const PARTS = ['small', 'large', 'latency', 'reorg'];
const NODES = ['anvil', 'replay'];
const REORGS = 10;

function count(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number above zero.');
  return Number(text);
}

const command = new Command('npm run bench:hyperlane --')
  .addArgument(new Argument('[part...]', 'what to measure').choices(PARTS).default(PARTS, 'all'))
  .option('--dispatches <n>', 'the small size; the large is ten times it', count, 5000)
  .option('--rounds <n>', 'at the small size; the large has one', count, 3)
  .option('--blocks <n>', 'how many to time for each kind of latency', count, 60)
  .addOption(new Option('--node <kind>', 'backfill from this kind of node alone').choices(NODES))
  .option('--no-ponder', 'leave Ponder out')
  .parse();
const { dispatches, rounds, blocks, ponder, node: onlyNode } = command.opts();
const wants = (part) => command.processedArgs[0].includes(part);

async function backfills(stage, keep) {
  const ponderApp = ponder ? await installPonder(stage) : null;
  const chain = await startChain(keep);
  async function nodeOf(kind, keep) {
    if (kind === 'anvil') return chain.anvil;
    const recording = join(stage.folder, 'recording.jsonl');
    await record(chain, recording);
    return startReplay(recording, keep);
  }
  const measure = async (size, rounds, small) => {
    await chain.grow(size);
    const results = {};
    for (const kind of onlyNode ? [onlyNode] : NODES) {
      results[kind] = await keeping(async (keep) =>
        backfill(stage, chain, { node: await nodeOf(kind, keep), rounds, ponderApp }),
      );
      showBackfill(chain, kind, results[kind], small?.[kind]);
    }
    return results;
  };
  const small = wants('small') ? await measure(dispatches, rounds) : null;
  if (wants('large')) await measure(10 * dispatches, 1, small);
  console.log();
}

console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}`);
await onStage(async (stage) => {
  if (wants('small') || wants('large')) await keeping((keep) => backfills(stage, keep));
  if (wants('latency')) {
    showTimes('Block to row, WebSocket', await blockToRow(stage, true, blocks), 'p95', 250);
    showTimes('Block to row, polling', await blockToRow(stage, false, blocks), 'p95', 250);
  }
  if (wants('reorg')) showTimes('Depth-5 reorg, polling', await reorgToRow(stage, REORGS), 'worst', 1000);
});
