import { messageOf } from './errors.js';
import type { Logger } from './runtime.js';

/** A diagnosis is one line of `xrelay doctor`. What is wrong always comes with its remedy. */
export type Diagnosis = { subject: string; text: string } & (
  { verdict: 'ok' } | { verdict: 'warn' | 'fail'; remedy: string }
);

export const ok = (subject: string, text: string): Diagnosis => ({ subject, text, verdict: 'ok' });

const problem =
  (verdict: 'warn' | 'fail') =>
  (subject: string, text: string, remedy: string): Diagnosis => ({ subject, text, verdict, remedy });

/** A warning means that the service works, but needs attention. */
export const warn = problem('warn');
/** A failure means that some work cannot be done until the fault is mended. */
export const fail = problem('fail');

/** A check that throws is a finding too, so that one fault hides no other. */
export function examine(subject: string, remedy: string, check: () => Promise<Diagnosis[]>): Promise<Diagnosis[]> {
  return check().catch((error: unknown) => [fail(subject, messageOf(error), remedy)]);
}

export function logProblems(log: Logger, findings: Diagnosis[]): void {
  for (const finding of findings) {
    if (finding.verdict !== 'ok') log.warn(`${finding.subject}: ${finding.text}. ${finding.remedy}`);
  }
}
