import { parse } from 'dotenv';
import { ConfigError } from './config-error.js';
import { VARIABLE_NAMES } from './variables.js';

/** Stands in for a `#` within a value. dotenv would cut the value there; shells and Compose do not. */
const HASH = '\uE000';
/** After an unclosed quote, or appended to a last line that had no line end. In a list or a query it is data. */
const ASSIGNMENT = new RegExp(`(?<![_,?&])(${VARIABLE_NAMES.join('|')})[ \\t]*=`);

/**
 * dotenv skips what it cannot read and lets the last of two lines win, and either would quietly change a variable.
 * Throws ConfigError for those, with a line and never a value.
 */
export function parseEnvFile(text: string, path: string): Record<string, string> {
  const lines = text
    .replace(/(?<=[^\s"'`])#/g, HASH)
    .split(/\r\n?|[\n\u2028\u2029]/)
    .map((line) => line.trim());
  // Blank lines are left out because dotenv's time is quadratic in them.
  const parsed = Object.entries(parse(lines.filter(Boolean).join('\n')));
  const continued = new Set(parsed.flatMap(([, value]) => value.split('\n').slice(1)));
  const earlier = new Map<string, { value: string; line: number }>();
  const problems: string[] = [];

  for (const [index, written] of lines.entries()) {
    const refuse = (why: string) => problems.push(`${path}:${index + 1}: ${why}`);
    const isContinued = continued.has(written) || continued.has(written.replace(/["'`](\s*#.*)?$/, ''));
    if (written === '' || written.startsWith('#') || isContinued) continue;
    const [[name, value] = []] = Object.entries(parse(written));
    if (name === undefined || value === undefined) {
      refuse('expected NAME=value');
      continue;
    }
    const first = earlier.get(name);
    // An empty line of .env.example may be followed by the real one.
    if (first?.value && first.value !== value) refuse(`${shown(name)} has another value on line ${first.line}`);
    else earlier.set(name, { value, line: index + 1 });
  }
  for (const [name, value] of parsed) {
    const swallowed = ASSIGNMENT.exec(value)?.[1];
    const at = `${path}:${earlier.get(name)?.line ?? 1}`;
    if (swallowed) problems.push(`${at}: ${swallowed} is inside this value: close the quotes, or start a new line`);
  }
  if (problems.length > 0) throw new ConfigError(problems);
  return Object.fromEntries(parsed.map(([name, value]) => [name, value.replaceAll(HASH, '#')]));
}

/** A key that has lost its place can be read as a name. */
const shown = (name: string): string => (/^[A-Z_]{1,40}\d{0,3}$/i.test(name) ? name : 'this variable');
