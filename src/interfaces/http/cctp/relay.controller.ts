import { createHash } from 'node:crypto';
import { normalizeIP } from '@fastify/rate-limit';
import {
  applyDecorators,
  Body,
  Controller,
  Get,
  Ip,
  NotFoundException,
  Param,
  Post,
  Query,
  Req,
  Res,
  UseGuards,
} from '@nestjs/common';
import { ApiHeader, ApiOkResponse, ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { publicJob } from '../../../application/cctp/public-views.js';
import { ReadRelays } from '../../../application/cctp/read-relays.js';
import { RequestRelay } from '../../../application/cctp/request-relay.js';
import { type Listener, StreamEvents } from '../../../application/cctp/stream-events.js';
import type { Job } from '../../../domain/cctp/job.js';
import { ClientName, TakesKey } from '../access.js';
import { ApiError, InvalidRequest } from '../errors.js';
import { ApiWebhook } from '../openapi.js';
import { presentProgress } from './presenters.js';
import { SourceGuard } from './route-list.js';
import { jobQuery, reference, relayJob, relayReceipt, relayRequest, relayTransfers, webhookEvent } from './schemas.js';

export type JobQuery = z.infer<typeof jobQuery>;
type RelayJob = z.infer<typeof relayJob>;

export const ApiJobErrors = () =>
  applyDecorators(ApiError(400, 'Invalid sourceDomain'), ApiError(404, 'Job not found'));

export async function findJob(relays: ReadRelays, txHash: string, { sourceDomain }: JobQuery): Promise<Job> {
  const job = await relays.job(txHash, sourceDomain);
  if (!job) throw new NotFoundException('Job not found');
  return job;
}

/** Callers are hashed into 65,536 groups: enough to tell a flood from the rest, and too few to say who posted a job. */
const callerGroupOf = (address = ''): number =>
  createHash('sha256').update(normalizeIP(address)).digest().readUInt16BE();

const NO_KEY = "The reference was not kept, because the request has no client's key";

/** Unknown fields are ignored, but one in a client's post may be its order id under another name. */
function unknownFieldIn(body: unknown): string | undefined {
  const name = Object.keys(body ?? {}).find((key) => !['sourceDomain', 'txHash', 'reference'].includes(key));
  return name && `The field ${JSON.stringify(name.slice(0, 40))} was not kept: your own id goes in "reference"`;
}

function readReference(given: unknown): string {
  const { data, error } = reference.safeParse(given);
  if (error) throw new InvalidRequest(error.issues[0]);
  return data;
}

@ApiTags('relay')
@ApiError(429, 'Too many requests from this address')
@ApiError(500, 'Internal server error')
@UseGuards(SourceGuard)
@Controller('relay')
export class RelayController {
  constructor(
    private readonly requestRelay: RequestRelay,
    private readonly relays: ReadRelays,
  ) {}

  @Post()
  @ApiOperation({ summary: 'Relay the burns of a source transaction. Safe to repeat' })
  @ApiResponse({ status: 201, description: 'The job is stored', standardSchema: relayReceipt })
  @ApiOkResponse({
    description: 'It already was; one that timed out or was displaced starts again',
    standardSchema: relayReceipt,
  })
  @ApiError(400, 'The body is not JSON, or a field is invalid')
  @TakesKey('optional')
  @ApiWebhook(
    'events',
    "Each of the job's events, to the operator's webhook and to that of each client that posted it",
    webhookEvent,
  )
  @ApiError(409, 'The client has already given this job another reference')
  @ApiError(413, 'The body is over 16 KB')
  @ApiError(415, 'The content type is not application/json')
  @ApiError(503, 'Too many open jobs; see Retry-After')
  async createRelay(
    @Body({ schema: relayRequest }) { reference: given, ...burn }: z.infer<typeof relayRequest>,
    @ClientName() client: string | undefined,
    @Ip() address: string | undefined,
    @Res({ passthrough: true }) reply: FastifyReply,
  ) {
    const hasReference = given !== undefined && given !== null && given !== '';
    const claim = client === undefined ? null : { client, reference: hasReference ? readReference(given) : null };
    const { created, txHash, status } = await this.requestRelay.run(burn, callerGroupOf(address), claim);
    void reply.status(created ? 201 : 200);
    const message = created ? 'Relay job created. Poll GET /relay/:txHash for status.' : 'Relay job already exists.';
    const warning = claim ? unknownFieldIn(reply.request.body) : hasReference ? NO_KEY : undefined;
    return { txHash, status, message, warning };
  }

  @Get(':txHash')
  @ApiOperation({ summary: 'Where a job is' })
  @ApiOkResponse({ description: 'The job, showing its least advanced transfer', standardSchema: relayJob })
  @ApiJobErrors()
  async getRelay(@Param('txHash') txHash: string, @Query({ schema: jobQuery }) query: JobQuery): Promise<RelayJob> {
    return publicJob(await findJob(this.relays, txHash, query));
  }

  @Get(':txHash/transfers')
  @ApiOperation({ summary: "A job's transfers, and what each is waiting for" })
  @ApiOkResponse({ description: 'One transfer for each attested burn', standardSchema: relayTransfers })
  @ApiJobErrors()
  async getRelayTransfers(@Param('txHash') txHash: string, @Query({ schema: jobQuery }) query: JobQuery) {
    return presentProgress(await this.relays.progress(await findJob(this.relays, txHash, query)));
  }
}

/** A heartbeat keeps proxies from closing a quiet event stream, and reveals a client that has vanished. */
const HEARTBEAT_MS = 15_000;
/** An event stream ends after an hour, so that forgotten tabs cannot use up the limit. EventSource reconnects. */
const LIFETIME_MS = 3_600_000;
const STREAM_HEADERS = { 'content-type': 'text/event-stream', 'cache-control': 'no-cache', 'x-accel-buffering': 'no' };

@ApiTags('relay')
@UseGuards(SourceGuard)
@Controller('relay')
export class EventsController {
  constructor(
    private readonly relays: ReadRelays,
    private readonly streams: StreamEvents,
  ) {}

  @Get(':txHash/events')
  @ApiOperation({ summary: 'Server-sent events: the job as it is, then after each change' })
  @ApiHeader({ name: 'Last-Event-ID', required: false, description: 'Go on after this event' })
  @ApiOkResponse({
    description:
      "Each event's data is the job, and its id the job's sequence number. `relay.held`, `relay.finalized` and `relay.remote_attested` are named events, whose data also has `transfers`",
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
    const transfers =
      job.attestedAt === null ? [] : (await this.relays.progress(job)).transfers.map(({ transfer }) => transfer);
    // If the client left during the query, no stream is opened, because no `close` event would come to end it.
    if (reply.raw.destroyed) return void reply.hijack();
    const lastSeen = /^\d{1,9}$/.exec(String(request.headers['last-event-id']))?.[0];
    const stop = this.streams.open(job, transfers, lastSeen === undefined ? null : Number(lastSeen), () =>
      eventStream(reply),
    );
    reply.raw.on('close', stop).on('finish', stop);
  }
}

function eventStream(reply: FastifyReply): Listener {
  const response = reply.hijack().raw;
  // Fastify sends no headers for a hijacked reply, so those already set, such as CORS, are copied by hand.
  for (const [name, value] of Object.entries(reply.getHeaders()))
    if (value !== undefined) response.setHeader(name, value);
  response.writeHead(200, STREAM_HEADERS);
  response.flushHeaders();

  const write = (text: string) => {
    if (!response.writableEnded) response.write(text);
  };
  const heartbeat = setInterval(() => write(':\n\n'), HEARTBEAT_MS);
  const lifetime = setTimeout(() => response.end(), LIFETIME_MS);
  response.on('close', () => [heartbeat, lifetime].forEach(clearTimeout));
  return {
    send: (job) => write(`id: ${job.sequence}\ndata: ${JSON.stringify(publicJob(job))}\n\n`),
    notify: (type, job, transfers) =>
      write(`id: ${job.sequence}\nevent: ${type}\ndata: ${JSON.stringify({ ...publicJob(job), transfers })}\n\n`),
    close: () => void response.end(),
  };
}
