import { unescape } from 'node:querystring';
import { isSpanContextValid, trace } from '@opentelemetry/api';
import { type Level, pino } from 'pino';
import { messageOf } from '../../application/errors.js';
import type { LogFields, Logger, LogMethod } from '../../application/runtime.js';

export interface ServiceLogger extends Logger {
  fatal: LogMethod;
}

/** Logs JSON lines, or readable ones on a terminal. It redacts any secret that an adapter has let through. */
export async function createLogger(level: Level | 'silent', secrets: string[]): Promise<ServiceLogger> {
  const redact = redactor(secrets);
  const stream = process.stdout.isTTY
    ? (await import('pino-pretty')).build({ sync: true, ignore: 'pid,hostname' })
    : pino.destination({ sync: true });
  const logger = pino(
    {
      level,
      mixin: traceFields,
      // pino's own serializer would write an error's stack and cause, which can hold a URL with its key.
      serializers: { err: (error: unknown) => error },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    stream,
  );
  const redacted = (field: string, value: unknown): unknown => {
    if (field === 'err')
      return { type: value instanceof Error ? value.name : 'Error', message: redact(messageOf(value)) };
    if (typeof value === 'bigint') return value.toString();
    if (typeof value === 'string') return redact(value);
    return Array.isArray(value) ? value.map((item) => redacted('', item)) : value;
  };
  const withFields = (bound: LogFields): ServiceLogger => {
    const at = (severity: Level) => (first: LogFields | string, message?: string) => {
      if (!logger.isLevelEnabled(severity)) return;
      const [fields, text] = typeof first === 'string' ? [bound, first] : [{ ...bound, ...first }, message ?? ''];
      const entries = Object.entries(fields).map(([field, value]) => [field, redacted(field, value)]);
      logger[severity](Object.fromEntries(entries), redact(text));
    };
    const child = (fields: LogFields) => withFields({ ...bound, ...fields });
    return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error'), fatal: at('fatal'), child };
  };
  return withFields({});
}

function traceFields(): object {
  const span = trace.getActiveSpan()?.spanContext();
  return span && isSpanContextValid(span) ? { trace_id: span.traceId, span_id: span.spanId } : {};
}

/** Hex this long may be a signed transaction, which anyone who reads the log could broadcast. */
const LONG_HEX = /(0x)?[0-9a-f]{160,}/gi;
/** Shorter text is not redacted, because such parts of a URL are words like `v2` and not keys. */
const MIN_SECRET_LENGTH = 8;
/** Providers put the network in the URL, and our own log lines name it too. */
const NETWORK_NAME = /^ethereum$/i;

/** Lists a URL, and each part of it that could be a key when a server quotes it alone. */
export function secretsInUrl(text: string): string[] {
  const url = new URL(text);
  const route = [...url.pathname.split('/'), ...url.searchParams.values()].filter((part) => !NETWORK_NAME.test(part));
  const parts = [url.username, url.password, ...route];
  return [text, url.href, ...parts, ...parts.map(unescape)];
}

export function redactor(secrets: string[]): (text: string) => string {
  const patterns = [...new Set(secrets)]
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length)
    .map((secret) => secret.replace(/[^\w]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`));
  const pattern = new RegExp([LONG_HEX.source, ...patterns].join('|'), 'gi');
  return (text) => text.replace(pattern, '[redacted]');
}
