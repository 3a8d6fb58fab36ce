import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { request } from 'undici';
import { startAnvil } from '#dist/sandbox/anvil.js';
import { DETAIL_COLUMNS } from '../../test/support/hyperlane-consumers.js';
import { addressOf, fillMessages } from '../hyperlane/fill-messages.js';
import { timeRelay } from './latency.js';
import { onStage, peakMemory, percentile } from './stage.js';

const ROUND = 10;

const times = (count, item) => Array.from({ length: count }, (_, n) => item.replace('#', n)).join(' ');
/** The oldest 500 messages have bodies of 64 KiB. */
const oldest = (limit, fields) => `message_view(order_by: { id: asc }, limit: ${limit}) { ${fields} }`;

const OVERSIZED = `{ ${oldest(500, times(4, 'a#: message_body'))} }`;
const WIDE = {
  'all columns': `{ ${times(10, `q#: message_view(order_by: { id: desc }) { ${DETAIL_COLUMNS} }`)} }`,
  'large bodies': `{ ${oldest(127, 'message_body')} }`,
};

/** Resolves to the start of the reply. The rest is thrown away, so that the client takes little of the machine. */
async function ask(url, query) {
  const headers = { 'content-type': 'application/json' };
  const { body } = await request(`${url}/v1/graphql`, { method: 'POST', headers, body: JSON.stringify({ query }) });
  let start;
  for await (const chunk of body) start ??= chunk.subarray(0, 200).toString();
  return start;
}

/** A relaying service that also serves the Hyperlane index: its memory, and its relays with and without wide queries. */
export function besideReaders(samples) {
  return onStage(async (stage) => {
    const { service, api } = await serveMessages(stage);
    const refusal = await ask(service.url, OVERSIZED);
    if (!refusal.includes('bytes in a reply')) throw new Error(`The oversized query was not refused: ${refusal}`);
    const refusedMemory = await peakMemory(service.pid);

    async function relays(count) {
      const taken = [];
      while (taken.length < count) taken.push(await timeRelay(stage, api));
      return taken;
    }
    const summary = (taken) => ({ median: percentile(taken, 0.5), mean: taken.reduce((a, b) => a + b) / taken.length });
    await relays(5);

    const loads = {};
    for (const [name, query] of Object.entries(WIDE)) {
      const [quiet, loaded, replies] = [[], [], []];
      // Quiet and loaded rounds take turns, because the machine's speed drifts.
      while (loaded.length < samples) {
        quiet.push(...(await relays(ROUND)));
        const load = setInterval(() => replies.push(ask(service.url, query)), 100);
        loaded.push(...(await relays(ROUND).finally(() => clearInterval(load))));
        await Promise.all(replies);
      }
      const served = (await Promise.all(replies)).filter((start) => start.startsWith('{"data":{')).length;
      if (served === 0) throw new Error(`No query for ${name} was served`);
      loads[name] = { quiet: summary(quiet), loaded: summary(loaded), served, sent: replies.length };
    }
    return { refusedMemory, memory: await peakMemory(service.pid), loads };
  });
}

async function serveMessages({ serve, keep, createDatabase }) {
  const anvil = keep(await startAnvil({ chainId: 901 }), (part) => part.stop());
  const folder = keep(await mkdtemp(join(tmpdir(), 'xrelay-bench-')), (path) => rm(path, { recursive: true }));
  const [CONFIG_FILE, DATABASE_URL] = [join(folder, 'xrelay.yaml'), await createDatabase('readers')];
  const idle = { chainId: 901, rpc: [anvil.url], hyperlane: { domain: 1, mailbox: addressOf('mailbox', 0) } };
  await writeFile(CONFIG_FILE, JSON.stringify({ chains: { idle } }));
  const served = await serve({ CONFIG_FILE, DATABASE_URL });
  const client = keep(await new pg.Client(DATABASE_URL).connect(), (part) => part.end());
  await fillMessages(client, 10_000);
  await client.query(
    `UPDATE hyperlane.message_current SET message_body = repeat('b', 65536)::bytea WHERE nonce <= 500`,
  );
  return served;
}
