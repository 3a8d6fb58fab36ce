import { afterAll, beforeAll, beforeEach, onTestFailed, onTestFinished } from 'vitest';

let suite: { ends; failures } | null = null;

/** When the test ends, or the suite if this is called within `forSuite`. */
export const atEnd = (step) => (suite ? suite.ends.unshift(step) : onTestFinished(step));
export const onFailure = (step) => (suite ? suite.failures.push(step) : onTestFailed(step));

/** Starts what the tests of one suite share. The object is filled before the first of them runs. */
export function forSuite<Shared extends object>(start: () => Promise<Shared>): Shared {
  const shared = {} as Shared;
  const own = { ends: [], failures: [] };
  beforeAll(async () => {
    suite = own;
    Object.assign(shared, await start().finally(() => (suite = null)));
  });
  beforeEach(() => own.failures.forEach((step) => onTestFailed(step)));
  afterAll(async () => {
    for (const step of own.ends) await step();
  });
  return shared;
}
