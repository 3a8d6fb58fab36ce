import pg from 'pg';
import { publicRelationsIn } from '../database.js';
import { serve, startChains, startInbox, until } from '../sandbox.js';
import { metricShapes } from './metrics.js';

const CHANNELS = ['hyperlane_projection_updated', 'hyperlane_reorg'];

const typesIn = (payload) =>
  Object.fromEntries(
    Object.entries(payload).map(([key, value]) => [
      `.${key}`,
      value === null ? 'null' : typeof value === 'object' ? typesIn(value) : typeof value,
    ]),
  );

/** The shape of each channel's payload, filled in as they come. */
async function listen(stage, url) {
  const [client, heard] = [new pg.Client({ connectionString: url }), {}];
  await client.connect();
  stage.keep({ stop: () => client.end() });
  client.on('notification', ({ channel, payload }) => (heard[channel] = typesIn(JSON.parse(payload))));
  for (const channel of CHANNELS) await client.query(`LISTEN ${channel}`);
  return heard;
}

/** What only a running service shows. It is started on an empty database, and given a burn, a message and a reorg. */
export async function runningShapes(stage, url, main) {
  const { world, a, b, chains } = await startChains(stage);
  const [webhooks, channels] = [await startInbox(stage, 200), await listen(stage, url)];
  const env = { ...world.env(), DATABASE_URL: url, WEBHOOK_URL: webhooks.url };
  const api = await serve(stage, { env, chains, main });

  await api.relay(world.fabricate());
  await a.hyperlane.dispatch(b.hyperlane, 'hello');
  await until(`NOTIFY ${CHANNELS[0]}`, () => channels[CHANNELS[0]]);
  await a.anvil.reorg();
  await until(`NOTIFY ${CHANNELS[1]}`, () => channels[CHANNELS[1]]);
  const event = await until('a webhook', () => webhooks.bodies.find(({ data }) => data?.status === 'confirmed'));
  const metrics = await until('a sample of every metric', async () => {
    const shapes = metricShapes(await (await api.send('/metrics')).text());
    // These have a series only while a transfer waits.
    const isIdle = (name) => /^xrelay_route_(waiting|oldest)/.test(name);
    return Object.entries(shapes).every(([name, { labels }]) => labels || isIdle(name)) && shapes;
  });

  const relations = Object.fromEntries((await publicRelationsIn(url)).map(({ name, columns }) => [name, columns]));
  return { relations, channels, metrics, webhookBody: typesIn(event) };
}
