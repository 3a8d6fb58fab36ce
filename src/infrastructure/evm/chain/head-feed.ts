import { WebSocket } from 'undici';
import { z } from 'zod';
import type { Header } from '../../../domain/chain/blocks.js';
import { createDispatcher, parseJson } from '../../http-client.js';
import { count } from '../rpc-schemas.js';

/** Even a connected socket may have gone quiet, so the head is still asked for this often. */
const ASK_EVERY_MS = 2000;
const RECONNECT_MS = 2000;
/** An unused socket closes after this long, so that only the replica that follows the chain holds one. */
const UNUSED_MS = 10_000;

/** The socket counts as dead once it fails to announce this many heads. A single announcement may just be late. */
const MAX_UNANNOUNCED = 2;

/** A WebSocket message may be this large, because some nodes add every transaction's hash to a small header. */
const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;

const message = z.object({
  result: z.string().optional(),
  params: z.object({ result: z.object({ number: count }) }).optional(),
});

/** Subscribes to `newHeads` over WebSocket, only as a hint of when to ask: the head always comes over HTTP. */
export class HeadFeed {
  private readonly dispatcher = createDispatcher({ webSocket: { maxPayloadSize: MAX_MESSAGE_BYTES } });
  private socket: WebSocket | null = null;
  private subscribed = false;
  private tries = 0;
  private unannounced = 0;
  private connectedAt = -Infinity;
  private announced: { number: number } | null = null;
  private known: { head: Header; at: number } | null = null;
  private readonly unused: NodeJS.Timeout;

  constructor(
    private readonly urls: string[],
    private readonly onHead: () => void,
    pollIntervalMs = 0,
  ) {
    this.unused = setTimeout(() => this.close(), Math.min(UNUSED_MS + 2 * pollIntervalMs, 2 ** 31 - 1)).unref();
  }

  async head(ask: () => Promise<Header>, fresh: boolean): Promise<Header> {
    this.unused.refresh();
    if (!this.subscribed && performance.now() - this.connectedAt > RECONNECT_MS) this.connect();
    const { announced, known } = this;
    if (!fresh && this.subscribed && !announced && known && performance.now() - known.at < ASK_EVERY_MS)
      return known.head;

    this.known = null;
    const head = await ask();
    const isUnannounced = this.subscribed && !this.announced && known && known.head.hash !== head.hash;
    // A dead WebSocket can stay open for ever, so one that misses new heads is closed and opened again.
    if (isUnannounced && ++this.unannounced >= MAX_UNANNOUNCED) this.close();
    // Until the HTTP node has the announced block too, it is polled.
    if (this.announced === announced && head.number >= (announced?.number ?? 0)) this.announced = null;
    this.known = { head, at: performance.now() };
    return head;
  }

  close(): void {
    const { socket } = this;
    this.socket = null;
    this.subscribed = false;
    socket?.close();
  }

  private connect(): void {
    this.close();
    this.connectedAt = performance.now();
    // The URL's `#fragment` is removed, because WebSocket throws on one where HTTP ignores it.
    const url = this.urls[this.tries++ % this.urls.length]?.replace(/#.*/, '') ?? '';
    const socket = new WebSocket(url, { dispatcher: this.dispatcher });
    this.socket = socket;
    socket.onopen = () =>
      socket.send(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'eth_subscribe', params: ['newHeads'] }));
    socket.onclose = () => {
      if (this.socket === socket) this.close();
    };
    socket.onmessage = ({ data }) => {
      const { result, params } = message.safeParse(parseJson(String(data))).data ?? {};
      if (this.socket !== socket) return;
      if (result !== undefined) this.subscribed = true;
      this.unannounced = 0;
      this.announced = { number: params?.result.number ?? 0 };
      this.onHead();
    };
  }
}
