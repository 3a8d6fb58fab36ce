import { Controller, Get, Param, Query, Req, Res } from '@nestjs/common';
import { ApiHeader, ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { publicJob } from '../../../application/cctp/public-job.js';
import { ReadRelays } from '../../../application/cctp/read-relays.js';
import { StreamEvents, type Listener } from '../../../application/cctp/stream-events.js';
import { ApiError } from '../errors.js';
import { ApiJobErrors, findJob, type JobQuery } from './find-job.js';
import { jobQuery } from './schemas.js';

/** Keeps proxies from closing a quiet stream, and shows up a client that has vanished. */
const HEARTBEAT_MS = 15_000;
/** So that forgotten tabs take turns for the capped streams. EventSource reconnects by itself. */
const LIFETIME_MS = 3_600_000;

@ApiTags('relay')
@Controller('relay')
export class EventsController {
  constructor(
    private readonly relays: ReadRelays,
    private readonly streams: StreamEvents,
  ) {}

  @Get(':txHash/events')
  @ApiOperation({ summary: 'Server-sent events: the job as it is, then after each change' })
  @ApiHeader({ name: 'Last-Event-ID', required: false, description: 'Go on after this event' })
  @ApiResponse({
    status: 200,
    description: "Each event's data is the job, and its id the job's sequence number",
    content: { 'text/event-stream': { schema: { $ref: '#/components/schemas/RelayJob' } } },
  })
  @ApiJobErrors()
  @ApiError(503, 'Too many open streams; see Retry-After')
  async streamRelayEvents(
    @Param('txHash') txHash: string,
    @Query({ schema: jobQuery }) query: JobQuery,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const job = await findJob(this.relays, txHash, query);
    if (request.method === 'HEAD') return void reply.type('text/event-stream').send();
    // Gone during the query: no `close` would come to free its place.
    if (reply.raw.destroyed) return void reply.hijack();
    const lastSeen = /^\d{1,9}$/.exec(String(request.headers['last-event-id']))?.[0];
    const stop = this.streams.open(job, lastSeen === undefined ? null : Number(lastSeen), () => eventStream(reply));
    reply.raw.on('close', stop).on('finish', stop);
  }
}

function eventStream(reply: FastifyReply): Listener {
  const response = reply.hijack().raw;
  // The CORS headers among them.
  for (const [name, value] of Object.entries(reply.getHeaders()))
    if (value !== undefined) response.setHeader(name, value);
  response.writeHead(200, {
    'content-type': 'text/event-stream',
    'cache-control': 'no-cache',
    'x-accel-buffering': 'no',
  });
  response.flushHeaders();

  const write = (text: string) => {
    if (!response.writableEnded) response.write(text);
  };
  const heartbeat = setInterval(() => write(':\n\n'), HEARTBEAT_MS);
  const lifetime = setTimeout(() => response.end(), LIFETIME_MS);
  response.on('close', () => [heartbeat, lifetime].forEach(clearTimeout));
  return {
    send: (job) => write(`id: ${job.sequence}\ndata: ${JSON.stringify(publicJob(job))}\n\n`),
    close: () => void response.end(),
  };
}
