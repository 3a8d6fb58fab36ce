import { createHash, timingSafeEqual } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { normalizeIP } from '@fastify/rate-limit';
import type { FastifyRequest } from 'fastify';

/** A client, as the HTTP layer knows it. */
export interface ApiClient {
  name: string;
  keys: string[];
  /** The client may make this many requests a second, and 0 turns the limit off. */
  requestsPerSecond: number;
}

/** A caller is a `stranger` if it sent a bearer token that is nobody's, and `anonymous` if it sent none. */
export type Caller = { kind: 'anonymous' | 'stranger' | 'operator' } | { kind: 'client'; client: ApiClient };

/** An address may get this many tokens wrong before it is slowed, and is forgiven after a quiet minute. */
const FREE_GUESSES = 20;
const FORGIVEN_AFTER_MS = 60_000;
/** A slowed address has one token checked in each turn. A request that would wait longer for its turn is refused. */
const TURN_MS = 250;
const LONGEST_WAIT_MS = 2000;
const MAX_ADDRESSES = 10_000;

interface Guesser {
  guesses: number;
  last: Buffer;
  lastAt: number;
  nextTurnAt: number;
}

/** Tokens are compared as hashes, because timingSafeEqual needs equal lengths and a token's length is secret too. */
const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

export const bearerOf = ({ headers }: FastifyRequest): string | undefined =>
  /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];

/**
 * Says whose a bearer token is, in constant time, and slows an address that keeps guessing. A right guess must wait as
 * long as a wrong one, or the wait would tell them apart. Only a token that has worked from that address before is
 * spared, so that a guesser cannot lock out a client behind the same proxy.
 */
export class Callers {
  private readonly known: { digest: Buffer; caller: Caller; addresses: Set<string> }[];
  private readonly guessers = new Map<string, Guesser>();

  constructor(adminToken: string | null, clients: ApiClient[]) {
    const entry = (token: string, caller: Caller) => ({ digest: digest(token), caller, addresses: new Set<string>() });
    this.known = [
      ...(adminToken === null ? [] : [entry(adminToken, { kind: 'operator' })]),
      ...clients.flatMap((client) => client.keys.map((key) => entry(key, { kind: 'client', client }))),
    ];
  }

  /** Gives `slowed` in place of a stranger once its address has guessed too often. `mayWait` lets it wait for a turn. */
  async identify(token: string, ip: string, mayWait: boolean): Promise<Caller | 'slowed'> {
    const [address, given] = [normalizeIP(ip), digest(token)];
    // Every token is compared, so that the time does not show which one matched.
    const [match] = this.known.filter((known) => timingSafeEqual(known.digest, given));
    if (match?.addresses.has(address)) return match.caller;
    const guesser = this.guessers.get(address);
    const isSlowed =
      guesser && guesser.guesses >= FREE_GUESSES && performance.now() - guesser.lastAt < FORGIVEN_AFTER_MS;
    if (isSlowed && !(mayWait && (await this.turnOf(guesser)))) return 'slowed';
    if (!match) {
      this.noteGuess(address, given);
      return isSlowed ? 'slowed' : { kind: 'stranger' };
    }
    if (match.addresses.size >= MAX_ADDRESSES) match.addresses.clear();
    match.addresses.add(address);
    return match.caller;
  }

  private async turnOf(guesser: Guesser): Promise<boolean> {
    const waitMs = Math.max(0, guesser.nextTurnAt - performance.now());
    if (waitMs > LONGEST_WAIT_MS) return false;
    guesser.nextTurnAt = performance.now() + waitMs + TURN_MS;
    await sleep(waitMs);
    return true;
  }

  private noteGuess(address: string, given: Buffer): void {
    const now = performance.now();
    const earlier = this.guessers.get(address);
    const guesser =
      earlier && now - earlier.lastAt < FORGIVEN_AFTER_MS
        ? earlier
        : { guesses: 0, last: Buffer.alloc(0), lastAt: now, nextTurnAt: now };
    // A backend that keeps sending one outdated key is not guessing.
    if (!guesser.last.equals(given)) Object.assign(guesser, { guesses: guesser.guesses + 1, last: given, lastAt: now });
    // A map keeps its order of insertion, so the address that has been quiet longest is the one that is dropped.
    this.guessers.delete(address);
    this.guessers.set(address, guesser);
    const [oldest] = this.guessers.keys();
    if (this.guessers.size > MAX_ADDRESSES && oldest !== undefined) this.guessers.delete(oldest);
  }
}
