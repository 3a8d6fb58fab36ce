import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { toQuantity } from 'ethers';
import { freePort, supervise } from '#dist/sandbox/process.js';
import { Service } from '#dist/sandbox/service.js';
import { logged } from './stage.js';

const SERVER = fileURLToPath(new URL('replay-server.js', import.meta.url));
const TAGS = ['earliest', 'finalized', 'safe', 'latest'];

/** Writes anvil's answers to a file: a line for the chain, and then one for each block with its receipts. */
export function record(chain, path) {
  async function* lines() {
    const tagged = await chain.batch(TAGS.map((tag) => ['eth_getBlockByNumber', tag, false]));
    const tags = Object.fromEntries(TAGS.map((tag, at) => [tag, Number(tagged[at].number)]));
    yield `${JSON.stringify({ chainId: toQuantity(chain.chainId), tags })}\n`;
    for (let number = 0; number <= tags.latest; number++) {
      const [block, receipts] = await chain.batch([
        ['eth_getBlockByNumber', toQuantity(number), true],
        ['eth_getBlockReceipts', toQuantity(number)],
      ]);
      yield `${JSON.stringify({ block, receipts })}\n`;
    }
  }
  return pipeline(lines, createWriteStream(path));
}

/** Starts a server that replays a recording, and returns its `url` and `pid`. */
export async function startReplay(path, keep) {
  const port = await freePort();
  const running = supervise(process.execPath, [SERVER, path, String(port)], { env: {} });
  const server = keep(new Service(`http://127.0.0.1:${port}`, running), (part) => part.kill());
  await logged(server, 'Replaying');
  return server;
}
