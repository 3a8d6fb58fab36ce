const isAbsent = (value) => value === undefined;
const notRaised = (was, is) => isAbsent(is) || is <= was;
const notLowered = (was, is) => isAbsent(is) || is >= was;

/** Keys that restrict a caller. Each may be relaxed or dropped, and never added or tightened. */
const RESTRICTIONS = new Map(
  Object.entries({
    required: (was, is) => was || !is,
    only: (was, is) => isAbsent(is) || was?.every((value) => is.includes(value)),
    pattern: (was, is) => isAbsent(is) || is === was,
    minimum: notRaised,
    exclusiveMinimum: notRaised,
    minItems: notRaised,
    minLength: notRaised,
    maximum: notLowered,
    exclusiveMaximum: notLowered,
    maxItems: notLowered,
    maxLength: notLowered,
  }),
);

const isTree = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
const show = (value) => JSON.stringify(value) ?? 'unset';

/**
 * How a tree breaks the promises of an earlier one. Every key must stay with its value, and every list with its items.
 * Anything may be added, unless it is `required`.
 */
export function breaksIn(was, is, path = []) {
  const where = path.join(' > ');
  const changed = [`${where} was ${show(was)}, and is ${show(is)}`];
  const allows = RESTRICTIONS.get(path.at(-1));
  if (allows) return allows(was, is) ? [] : changed;
  if (isAbsent(was)) return is?.required ? [`${where} is new, and required`] : [];
  if (isAbsent(is)) return [`${where} is gone`];
  if (Array.isArray(was) && Array.isArray(is))
    return was.filter((item) => !is.includes(item)).map((item) => `${where} has lost ${show(item)}`);
  if (!isTree(was) || !isTree(is)) return was === is ? [] : changed;
  return Object.keys({ ...was, ...is }).flatMap((key) => breaksIn(was[key], is[key], [...path, key]));
}
