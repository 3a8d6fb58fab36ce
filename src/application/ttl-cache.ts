import type { Clock } from './runtime.js';

const MAX_KEYS = 1000;

/** Shares one read, or its failure, among everyone who asks for the same key within `maxAgeMs` of its end. */
export class TtlCache<Key, Value> {
  private readonly reads = new Map<Key, { value: Promise<Value>; until: number }>();

  constructor(
    private readonly clock: Clock,
    private readonly maxAgeMs: number,
    private readonly read: (key: Key) => Promise<Value>,
    private readonly options = { keepsFailures: true },
  ) {}

  get(key: Key): Promise<Value> {
    const known = this.reads.get(key);
    if (known && this.clock.now() < known.until) return known.value;
    // Callers choose the keys, so the cache would otherwise grow without bound.
    if (this.reads.size >= MAX_KEYS) this.reads.clear();
    const entry: { value: Promise<Value>; until: number } = {
      value: this.read(key).finally(() => (entry.until = this.clock.now() + this.maxAgeMs)),
      until: Infinity,
    };
    if (!this.options.keepsFailures) entry.value.catch(() => (entry.until = -Infinity));
    this.reads.set(key, entry);
    return entry.value;
  }
}
