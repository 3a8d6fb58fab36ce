import { messageOf } from './errors.js';
import type { Logger } from './runtime.js';

/** One line of `xrelay doctor`. What is wrong always comes with its remedy. */
export type Finding = { subject: string; text: string } & (
  { verdict: 'ok' } | { verdict: 'warn' | 'fail'; remedy: string }
);

export const ok = (subject: string, text: string): Finding => ({ subject, text, verdict: 'ok' });

const problem =
  (verdict: 'warn' | 'fail') =>
  (subject: string, text: string, remedy: string): Finding => ({ subject, text, verdict, remedy });

/** The service works, but needs attention. */
export const warn = problem('warn');
/** Some work cannot be done until this is mended. */
export const fail = problem('fail');

/** A check that throws is a finding too, so that one fault hides no other. */
export function examine(subject: string, remedy: string, check: () => Promise<Finding[]>): Promise<Finding[]> {
  return check().catch((error: unknown) => [fail(subject, messageOf(error), remedy)]);
}

export function logProblems(log: Logger, findings: Finding[]): void {
  for (const finding of findings) {
    if (finding.verdict !== 'ok') log.warn(`${finding.subject}: ${finding.text}. ${finding.remedy}`);
  }
}
