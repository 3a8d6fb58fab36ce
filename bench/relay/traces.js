import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { DISTANT, onStage, until } from './stage.js';

const SLOW_NODE_MS = 1500;
const CLIENT = 3;

async function startCollector(keep) {
  const spans = [];
  const server = createServer(async (request, response) => {
    const { resourceSpans } = await json(request);
    for (const span of resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans))) {
      spans.push({ ...span, from: span.startTimeUnixNano / 1e6, to: span.endTimeUnixNano / 1e6 });
    }
    response.end('{}');
  });
  await once(keep(server, (part) => part.close().closeAllConnections()).listen(0, '127.0.0.1'), 'listening');
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_BSP_SCHEDULE_DELAY: '100',
  };
  return { spans, env };
}

/** Gives the milliseconds between two times during which at least one of these spans was open. */
function covered(spans, from, to) {
  let [total, reached] = [0, from];
  for (const span of spans.toSorted((a, b) => a.from - b.from)) {
    total += Math.max(0, Math.min(span.to, to) - Math.max(span.from, reached));
    reached = Math.max(reached, span.to);
  }
  return total;
}

/** Says where the time of a few relays went, by their traces: first beside a distant node, and then beside a slow one. */
export const explainedTime = () =>
  onStage(async ({ world, proxy, serve, keep }) => {
    const { spans, env } = await startCollector(keep);
    const { api } = await serve(env);
    const named = (name) => spans.filter((span) => span.name === name);
    async function traceRelay() {
      spans.length = 0;
      await api.post(world.fabricate());
      await until(() => named('relay.confirm').length > 0, 'a trace');
      const [[post], [attested], [sent]] = ['POST /relay', 'relay.attest', 'eth_sendRawTransaction'].map(named);
      const own = spans.filter(({ traceId }) => traceId === post.traceId);
      const calls = own.filter(({ kind, from }) => kind === CLIENT && from < sent.to);
      const queries = calls.filter(({ attributes }) => attributes.some(({ key }) => key === 'db.system.name'));
      const remote = calls.filter((call) => !queries.includes(call));
      const roundTrips = Math.floor(covered(remote, post.from, sent.to) / DISTANT.network);
      const children = own.filter(({ name }) => name !== 'relay.confirm');
      const share = (some) => covered(some, attested.to, sent.to) / (sent.to - attested.to);
      return {
        ms: sent.to - post.from,
        roundTrips,
        queries: queries.length,
        queryMs: covered(queries, post.from, sent.to),
        bySpans: share(children),
        byCalls: share(calls),
      };
    }
    for (let warming = 0; warming < 3; warming++) await traceRelay();
    const distant = await traceRelay();
    proxy.setPlan({ latencyMs: SLOW_NODE_MS });
    return { distant, slow: [await traceRelay(), await traceRelay(), await traceRelay()] };
  }, DISTANT);
