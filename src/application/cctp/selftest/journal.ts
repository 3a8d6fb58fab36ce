import {
  type Check,
  type Report,
  type StageName,
  stepsAfter,
  type Surprise,
  type Verdict,
} from '../../../domain/cctp/selftest/report.js';
import { printable, visible } from '../../../domain/text.js';
import { Unavailable } from '../../errors.js';
import type { Clock } from '../../runtime.js';

/** The run cannot go on, and trying again would not help. */
export class Stop extends Error {
  override readonly name = 'Stop';
}

/** A party that says something new in every reply must not fill the report. */
const MAX_SURPRISES_EACH = 25;
const MAX_TEXT_LENGTH = 1000;

type Facts = Pick<
  Report,
  'route' | 'sourceChainId' | 'destinationChainId' | 'amount' | 'burnTxHash' | 'destinationTxHash'
>;

/** Collects a run's report. All text leaves through here, so that none has a secret or a control character. */
export class Journal {
  readonly facts: Facts = {
    ...{ route: null, sourceChainId: null, destinationChainId: null },
    ...{ amount: null, burnTxHash: null, destinationTxHash: null },
  };
  /** While this is true, money has left or may have left the source, and has not been seen to arrive. */
  isInTransit = false;
  private readonly stages: { name: StageName; startedAt: number }[] = [];
  private readonly checks: Check[] = [];
  private readonly surprises: Surprise[] = [];
  private lastSaid = '';
  private isClosed = false;

  constructor(
    private readonly clock: Clock,
    private readonly redact: (text: string) => string,
    private readonly print: (line: string) => void,
  ) {}

  say(text: string): void {
    if (text !== this.lastSaid && !this.isClosed) this.print(this.clean(text));
    this.lastSaid = text;
  }

  /** Starts a stage, which ends the one before it. A stage that a reorg returns to is not started again. */
  begin(name: StageName): void {
    if (!this.stages.some((stage) => stage.name === name)) this.stages.push({ name, startedAt: this.clock.now() });
  }

  record(...checks: Check[]): void {
    this.checks.push(...checks.map((check) => ({ ...check, detail: this.clean(check.detail) })));
  }

  surprise(from: Surprise['from'], words: string): void {
    const [text, earlier] = [this.clean(words), this.surprises.filter((surprise) => surprise.from === from)];
    if (earlier.length >= MAX_SURPRISES_EACH || earlier.some((surprise) => surprise.text === text)) return;
    this.surprises.push({ from, text });
    this.say(`Unexpected, from the ${from === 'Iris' ? 'Iris API' : from}: ${text}`);
  }

  /** Notes an outage as a surprise and gives undefined, so that the caller can try again. */
  async tolerate<Value>(from: Surprise['from'], read: () => Promise<Value>): Promise<Value | undefined> {
    this.stopIfClosed();
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      this.surprise(from, error.message);
      return undefined;
    }
  }

  /** Nothing may be sent once the report is out, because the report would not tell of it. */
  stopIfClosed(): void {
    if (this.isClosed) throw new Stop('The run has ended.');
  }

  /** Gives the report. `ending` says why the run ended early, if it did. */
  close(ending?: { kind: 'stopped' | 'cut short'; reason: string }): Report {
    this.isClosed = true;
    const { facts, stages, checks } = this;
    const failed = checks.filter(({ result }) => result === 'failed').map(({ name }) => name);
    const reasons = [ending?.reason, failed.length > 0 && `These checks failed: ${failed.join(', ')}.`].filter(Boolean);
    const early: Verdict = ending?.kind === 'cut short' ? 'unfinished' : facts.burnTxHash ? 'failed' : 'refused';
    const endOf = (index: number) => stages[index + 1]?.startedAt ?? this.clock.now();
    const withoutBurn = facts.burnTxHash ? [] : ['This run burnt nothing.'];
    return {
      verdict: failed.length > 0 ? 'failed' : ending ? early : 'passed',
      reason: this.clean(reasons.join(' ')) || null,
      ...facts,
      route: facts.route && this.clean(facts.route),
      stages: stages.map(({ name, startedAt }, index) => ({
        name,
        seconds: Math.round((endOf(index) - startedAt) / 100) / 10,
        finished: !ending || index < stages.length - 1,
      })),
      checks,
      unexpected: this.surprises,
      nextSteps: facts.burnTxHash && this.isInTransit ? stepsAfter(facts.burnTxHash) : withoutBurn,
    };
  }

  /** Secrets are removed before the text is cut, since half of one would no longer be recognised. */
  private clean(text: string): string {
    return visible(printable(this.redact(text).replace(/\s*\n\s*/g, ' '), MAX_TEXT_LENGTH));
  }
}
