import { InvalidArgumentError } from 'commander';
import { z } from 'zod';

const DAY_MS = 86_400_000;

/** A bare date is a whole UTC day, so as an end it includes that day. */
export const readTime = (edge: 'start' | 'end') => (text: string) => {
  if (z.iso.date().safeParse(text).success) return Date.parse(text) + (edge === 'end' ? DAY_MS : 0);
  if (z.iso.datetime({ offset: true }).safeParse(text).success) return Date.parse(text);
  throw new InvalidArgumentError('Expected a date such as 2026-01-31, or a time such as 2026-01-31T09:00:00Z.');
};
