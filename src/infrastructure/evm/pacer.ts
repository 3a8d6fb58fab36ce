import { EndpointDown } from './rpc-error.js';

/** The kinds of call are listed most urgent first. Later kinds wait when an endpoint is at its rate limit. */
const PRIORITIES = ['send', 'relay', 'tip', 'history', 'quote'] as const;
export type Priority = (typeof PRIORITIES)[number];

/** A ticket records a request that the pacer has let through. A batch counts as all of its calls. */
export interface Ticket {
  at: number;
  endedAt: number | null;
  calls: number;
  refused: number;
  /** This many calls a second were allowed when the request was let through. */
  rate: number;
}

interface Waiter {
  rank: number;
  calls: number;
  admit: (ticket: Ticket) => void;
}

const WINDOW_MS = 1000;
/** A provider counts a request when it arrives, which is taken to be at most this long after it left. */
const TRAVEL_MS = 100;
const REMEMBERED_MS = 3000;
const BURST_MS = 200;
/** This share of an endpoint's rate goes to the call that has waited longest, so that no priority starves. */
const COURTESY_SHARE = 0.2;
const LONGEST_QUEUE_MS = { quote: 5000, other: 30_000 };
const LONGEST_PAUSE_MS = 60_000;
/** Above this many calls a second, a learned limit is forgotten. */
const UNLIMITED_FROM = 10_000;

const pacers = new Map<string, Pacer>();

/** A provider counts all of our calls together, so every pool of this process shares one pacer for each URL. */
export function pacerOf(url: string, limitPerSecond = Infinity): Pacer {
  const pacer = pacers.get(url) ?? new Pacer();
  pacers.set(url, pacer);
  pacer.limit(limitPerSecond);
  return pacer;
}

/**
 * Keeps the calls to one endpoint under its rate, and serves the most urgent first.
 *
 * The rate is the lower of the configured one and one that is learned. A refusal shows a ceiling: the number of calls
 * that were taken in the second before it. From there the rate grows again:
 *
 * - After one refusal it grows fast, because the refusal may have had another cause.
 * - After two at about the same ceiling it stays just under that for some seconds, and only then tries for more.
 */
export class Pacer {
  private configured = Infinity;
  private learned: { ceiling: number; at: number; previous: number | null } | null = null;
  private tickets: Ticket[] = [];
  private readonly waiters: Waiter[] = [];
  private timer: NodeJS.Timeout | undefined;
  private nextAt = 0;
  private pausedUntil = 0;
  private courtesyAt = 0;

  constructor(private readonly now = () => performance.now()) {}

  limit(perSecond: number): void {
    this.configured = Math.min(this.configured, perSecond);
  }

  /** Gives the number of calls a second that the endpoint is allowed now. */
  get rate(): number {
    if (!this.learned) return this.configured;
    const { ceiling, previous, at } = this.learned;
    const seconds = (this.now() - at) / 1000;
    const isConfirmed = previous !== null && Math.abs(ceiling - previous) <= 0.35 * previous;
    const rate = ceiling * (isConfirmed ? 0.95 + 0.1 * (seconds / 6) ** 3 : 0.9 * 3 ** seconds);
    return Math.min(this.configured, rate > UNLIMITED_FROM ? Infinity : Math.max(1, rate));
  }

  /** A batch takes about a fifth of a second's calls at most, so that a broadcast never waits long behind one. */
  get largestBatch(): number {
    return this.rate < 2 ? 1 : Math.max(2, Math.floor(this.rate / 5));
  }

  /** Estimates how long a new request would wait for its turn. */
  delayMs(priority: Priority): number {
    const ahead = this.waiters.filter(({ rank }) => rank <= PRIORITIES.indexOf(priority));
    const queuedMs = (ahead.reduce((total, { calls }) => total + calls, 0) * 1000) / this.rate;
    return Math.max(0, this.pausedUntil - this.now()) + queuedMs;
  }

  /** Waits for a request's turn. It throws at once if that would take too long. */
  async take(what: string, calls: number, priority: Priority): Promise<Ticket> {
    if (this.delayMs(priority) > LONGEST_QUEUE_MS[priority === 'quote' ? 'quote' : 'other']) {
      throw new EndpointDown(`${what}: rate limited`, true);
    }
    return new Promise((admit) => {
      this.waiters.push({ rank: PRIORITIES.indexOf(priority), calls, admit });
      this.serve();
    });
  }

  ended(ticket: Ticket): void {
    ticket.endedAt = this.now();
  }

  /** Learns a ceiling from a request in which the provider refused this many calls as over its rate limit. */
  refused(ticket: Ticket, calls: number): void {
    ticket.refused = calls;
    const taken = this.tickets
      .filter(({ at }) => at > ticket.at - WINDOW_MS - TRAVEL_MS && at < ticket.at + TRAVEL_MS)
      .reduce((total, other) => total + other.calls - other.refused, 0);
    // If the provider took no call in the second before a refusal, the refusal is not about our rate.
    if (taken === 0) return;
    const { learned } = this;
    // Refusals of requests that were already under way count as one refusal, and only refine the learned ceiling.
    if (learned && ticket.at <= learned.at) learned.ceiling = Math.min(learned.ceiling, taken);
    else {
      // A refusal confirms the previous ceiling only if we were using at least a fifth of the allowed rate.
      const previous = learned && 5 * taken >= ticket.rate ? learned.ceiling : null;
      this.learned = { ceiling: Math.min(taken, ticket.rate), at: this.now(), previous };
    }
  }

  pause(ms: number): void {
    this.pausedUntil = Math.max(this.pausedUntil, this.now() + Math.min(ms, LONGEST_PAUSE_MS));
  }

  private serve(): void {
    clearTimeout(this.timer);
    for (let oldest = this.waiters[0]; oldest; oldest = this.waiters[0]) {
      const [now, rate] = [this.now(), this.rate];
      const urgent = this.waiters.reduce((best, waiter) => (waiter.rank < best.rank ? waiter : best));
      const next = now >= this.courtesyAt ? oldest : urgent;
      const waitMs = Math.max(this.pausedUntil - now, this.msUntilRoom(next.calls, rate, now));
      if (waitMs > 0) {
        // The allowed rate grows while a call waits, so a long wait is worked out again at intervals.
        this.timer = setTimeout(() => this.serve(), Math.min(waitMs, BURST_MS));
        return;
      }
      const costMs = (next.calls * 1000) / rate;
      if (next !== urgent) this.courtesyAt = now + costMs / COURTESY_SHARE;
      this.nextAt = Math.max(this.nextAt, now - BURST_MS) + costMs;
      this.waiters.splice(this.waiters.indexOf(next), 1);
      if (now - (this.tickets[0]?.at ?? now) > 2 * REMEMBERED_MS) {
        this.tickets = this.tickets.filter(({ at }) => now - at < REMEMBERED_MS);
      }
      const ticket = { at: now, endedAt: null, calls: next.calls, refused: 0, rate };
      this.tickets.push(ticket);
      next.admit(ticket);
    }
  }

  /** Calls are spread evenly, and no second holds more of them than the rate. */
  private msUntilRoom(calls: number, rate: number, now: number): number {
    if (rate === Infinity) return 0;
    let room = Math.max(rate, calls) - calls;
    for (const ticket of this.tickets.toReversed()) {
      room -= ticket.calls - ticket.refused;
      const countsUntil = Math.min(ticket.endedAt ?? Infinity, ticket.at + TRAVEL_MS) + WINDOW_MS;
      if (room < 0) return Math.max(this.nextAt, countsUntil) - now;
    }
    return this.nextAt - now;
  }
}

const SUSPECTED_MS = 10_000;
const KNOWN_MS = 600_000;
const MAX_SUSPECTS = 64;
/** An endpoint that answers nothing for this long is down, because a rate limit would let something through. */
const OUTAGE_AFTER_MS = 5000;
/** A method throttled for this long has a limit of its own. A limit on all calls would let it through sooner. */
const OWN_LIMIT_AFTER_MS = 1500;

/** Errors with these words depend on what was asked, so their recurring across methods shows no rate limit. */
const ABOUT_THE_CALL =
  /trie|header|state|block|prun|histor|found|funds|nonce|gas|method|invalid|argument|param|finali|support/i;
/** These methods can fail for some arguments and pass for others, so their errors alone prove no rate limit. */
const DEPENDS_ON_ARGUMENTS = /call|estimate|simulate|getLogs|send/i;

/** Learns which of one endpoint's errors mean "slow down". */
export class ThrottleSigns {
  private readonly suspects = new Map<string, { methods: Set<string>; relented: boolean; until: number }>();
  private readonly throttledSince = new Map<string, number>();

  private unansweredSince: number | null = null;

  answered(method: string): void {
    this.unansweredSince = null;
    this.throttledSince.delete(method);
    for (const suspect of this.suspects.values()) suspect.relented ||= suspect.methods.has(method);
  }

  /**
   * Says whether an error in unknown words behaves like a rate limit: it hits several methods or a plain read,
   * lets them through again, and comes back. An outage does not come back so soon, and a missing feature never relents.
   */
  behavesLikeLimit(method: string, words: string): boolean {
    if (ABOUT_THE_CALL.test(words)) return false;
    const key = words.replace(/[\da-f-]*\d[\da-f-]*/gi, (digits) => (digits.length === 3 ? digits : ''));
    const now = performance.now();
    for (const [old, { until }] of this.suspects)
      if (now > until || this.suspects.size > MAX_SUSPECTS) this.suspects.delete(old);
    const suspect = this.suspects.get(key) ?? { methods: new Set<string>(), relented: false, until: 0 };
    suspect.methods.add(method);
    if (now - (this.unansweredSince ??= now) > OUTAGE_AFTER_MS) suspect.relented = false;
    const isLimit = suspect.relented && (suspect.methods.size > 1 || !DEPENDS_ON_ARGUMENTS.test(method));
    this.suspects.set(key, Object.assign(suspect, { until: now + (isLimit ? KNOWN_MS : SUSPECTED_MS) }));
    return isLimit;
  }

  /** Notes that a method was throttled, and says whether the limit is its own, which must not slow other methods. */
  isOwnLimit(method: string): boolean {
    const since = this.throttledSince.get(method) ?? performance.now();
    this.throttledSince.set(method, since);
    return performance.now() - since > OWN_LIMIT_AFTER_MS;
  }
}
