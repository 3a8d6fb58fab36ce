import { ATTESTERS } from '../attesters.js';
import { burnMessage, FAST, FINALIZED, readBurn } from '../messages.js';
import { completeJson, eventNonce, type IrisEntry, pendingJson } from './entries.js';
import { type Chains, type FastTerms, observe } from './observer.js';
import { type IrisReply, type IrisRequest, type IrisServer, serve } from './server.js';

/** Returning nothing lets Iris answer as usual, so an async hook can also just delay it. */
export type IrisOverride = (request: IrisRequest) => IrisReply | undefined | Promise<IrisReply | undefined>;

interface Listing {
  domain: number;
  since: number;
  entries: IrisEntry[];
}

const NOT_FOUND = { status: 404, body: { error: 'Message not found for provided parameters' } };

/** Hex matches in any case; base58 does not. */
const normalise = (hash: string): string => (/^(0x)?[0-9a-f]+$/i.test(hash) ? hash.toLowerCase() : hash);

/** Circle's attestation service, on loopback. Its public fields are settings, which take effect at once. */
export class Iris {
  /** Every request so far, overridden ones too. */
  readonly requests: IrisRequest[] = [];
  /** How long a message stays pending after Iris learns of it. */
  attestationDelayMs = 0;
  delayReason: string | null = null;
  /** Lists a transaction's messages in another order on each request. */
  rotateOrder = false;
  /** How many more times the old bytes are served after a re-attestation request. */
  staleReplies = 0;
  fast: FastTerms = { feeBps: 1, validForBlocks: 7200 };
  /** What fast burns may still draw on, in whole USDC. */
  fastAllowance = 25_000_000.5;
  attesters = ATTESTERS;
  override: IrisOverride | undefined;

  private server!: IrisServer;
  private readonly byHash = new Map<string, Listing>();
  private readonly byNonce = new Map<string, { listing: Listing; entry: IrisEntry }>();
  private readonly reattesting = new Map<IrisEntry, { message: string; staleLeft: number }>();

  private constructor(private readonly chains: Chains | undefined) {}

  /** Without chains, it serves only what is published. */
  static async start(chains?: Chains, port = 0): Promise<Iris> {
    const iris = new Iris(chains);
    iris.server = await serve(port, (request) => iris.answer(request));
    return iris;
  }

  get url(): string {
    return this.server.url;
  }

  /** Sets a transaction's messages, with no need of a source chain. An empty list makes it unknown again. */
  publish(domain: number, txHash: string, messages: (string | IrisEntry)[]): IrisEntry[] {
    const key = `${domain}/${normalise(txHash)}`;
    for (const old of this.byHash.get(key)?.entries ?? []) this.byNonce.delete(eventNonce(old.message));

    const entries = messages.map((entry) => (typeof entry === 'string' ? { message: entry } : entry));
    const listing = { domain, since: Date.now(), entries };
    this.byHash.set(key, listing);
    for (const entry of entries) this.byNonce.set(eventNonce(entry.message), { listing, entry });
    return entries;
  }

  /** A transaction's messages, read from its source chain if Iris does not have them yet. */
  async lookUp(domain: number, txHash: string): Promise<IrisEntry[]> {
    const key = `${domain}/${normalise(txHash)}`;
    if (this.chains && !this.byHash.has(key)) {
      const entries = await observe(this.chains, domain, normalise(txHash), this.fast);
      if (entries.length > 0 && !this.byHash.has(key)) this.publish(domain, txHash, entries);
    }
    return this.byHash.get(key)?.entries ?? [];
  }

  get reattestations(): IrisRequest[] {
    return this.requests.filter(({ path }) => path.startsWith('/v2/reattest/'));
  }

  stop(): Promise<void> {
    return this.server.stop();
  }

  private async answer(request: IrisRequest): Promise<IrisReply> {
    this.requests.push(request);
    const overridden = await this.override?.(request);
    if (overridden) return overridden;

    const route = `${request.method} ${request.path}`;
    if (/^GET \/v2\/messages\/\d+$/.test(route)) return this.messages(request);
    if (route.startsWith('POST /v2/reattest/')) return this.reattest(request.nonce ?? '');
    if (/^GET \/v2\/burn\/USDC\/fees\/\d+\/\d+$/.test(route)) {
      const fastFee = { finalityThreshold: FAST, minimumFee: this.fast.feeBps };
      return { status: 200, body: [fastFee, { finalityThreshold: FINALIZED, minimumFee: 0 }] };
    }
    if (route === 'GET /v2/fastBurn/USDC/allowance') {
      return { status: 200, body: { allowance: this.fastAllowance, lastUpdated: new Date().toISOString() } };
    }
    if (route === 'GET /v2/publicKeys') {
      const publicKeys = this.attesters.map(({ publicKey }) => ({ publicKey, cctpVersion: 2 }));
      return { status: 200, body: { publicKeys } };
    }
    return { status: 404, body: { error: 'Not found' } };
  }

  private async messages({ domain = 0, txHash, nonce }: IrisRequest): Promise<IrisReply> {
    let entries: IrisEntry[];
    if (txHash !== undefined) {
      entries = await this.lookUp(domain, txHash);
    } else if (nonce !== undefined) {
      const found = this.byNonce.get(normalise(nonce));
      entries = found?.listing.domain === domain ? [found.entry] : [];
    } else {
      return { status: 400, body: { error: 'transactionHash or nonce is required' } };
    }
    if (entries.length === 0) return NOT_FOUND;

    const messages = entries.map((entry) => this.show(entry));
    if (this.rotateOrder) entries.push(...entries.splice(0, 1));
    return { status: 200, body: { messages } };
  }

  private show(entry: IrisEntry): object {
    const since = this.byNonce.get(eventNonce(entry.message))?.listing.since ?? 0;
    if (entry.pending ?? Date.now() < since + this.attestationDelayMs) return pendingJson(entry, this.delayReason);

    const renewal = this.reattesting.get(entry);
    if (renewal && renewal.staleLeft-- <= 0) {
      entry.message = renewal.message;
      delete entry.attestation;
      this.reattesting.delete(entry);
    }
    return completeJson(entry, this.attesters);
  }

  private reattest(nonce: string): IrisReply {
    const entry = this.byNonce.get(normalise(nonce))?.entry;
    if (!entry) return NOT_FOUND;
    const burn = readBurn(entry.message);
    if (!burn || burn.expirationBlock === 0n) return { status: 400, body: { error: 'Message is already finalized.' } };

    if (!this.reattesting.has(entry)) {
      const message = burnMessage({ ...burn, finalityThresholdExecuted: FINALIZED, expirationBlock: 0n });
      this.reattesting.set(entry, { message, staleLeft: this.staleReplies });
    }
    return { status: 200, body: { message: 'Re-attestation successfully requested for nonce.', nonce } };
  }
}
