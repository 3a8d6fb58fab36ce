import { isSpanContextValid, trace } from '@opentelemetry/api';
import { pino, type Level } from 'pino';
import type { Logger } from '../../application/runtime.js';
import { redactor } from './redact.js';

export interface ServiceLogger extends Logger {
  debug(message: string): void;
  fatal(message: string): void;
}

/** JSON lines on stdout, or readable ones on a terminal. Adapters keep secrets out; this is the second guard. */
export async function createLogger(level: Level | 'silent', secrets: string[]): Promise<ServiceLogger> {
  const redact = redactor(secrets);
  const stream = process.stdout.isTTY
    ? (await import('pino-pretty')).build({ sync: true, ignore: 'pid,hostname' })
    : pino.destination({ sync: true });
  const logger = pino(
    {
      level,
      mixin: traceFields,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    stream,
  );
  const at = (severity: Level) => (message: string) => logger[severity](redact(message));
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error'), fatal: at('fatal') };
}

function traceFields(): object {
  const span = trace.getActiveSpan()?.spanContext();
  return span && isSpanContextValid(span) ? { trace_id: span.traceId, span_id: span.spanId } : {};
}
