import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import { codeOf, messageOf, TryLater } from '../../application/errors.js';
import { InvalidQuery } from '../../application/hyperlane/index-reader.js';
import type { Logger } from '../../application/runtime.js';
import { printable } from '../../domain/text.js';

const MAX_MESSAGE_LENGTH = 400;

export type ErrorCode = 'bad-request' | 'validation-failed' | 'try-later' | 'unexpected';

export function graphqlError(code: ErrorCode, message: string): GraphQLFormattedError {
  // graphql-js quotes a bad value before it says what is wrong with it, so a long message keeps both ends.
  const half = MAX_MESSAGE_LENGTH / 2;
  const short = message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, half)}…${message.slice(-half)}` : message;
  return { message: printable(short, Infinity), extensions: { code } };
}

/** What a caller may know of a failure. The cause of a fault on our side goes only to the log. */
export function describeError(error: unknown, log: Logger): GraphQLFormattedError[] {
  if (error instanceof GraphQLError) {
    const { path, originalError, locations, message } = error;
    if (!path || !originalError)
      return [{ ...graphqlError('validation-failed', message), ...(locations && { locations }) }];
    return describeError(originalError, log).map((described) => ({ ...described, path }));
  }
  if (error instanceof InvalidQuery) return [graphqlError('validation-failed', error.message)];
  if (error instanceof TryLater) return [graphqlError('try-later', error.message)];
  if (isValidationFailure(error)) return error.errors.flatMap((inner) => describeError(inner, log));
  log.error(`POST /v1/graphql: ${messageOf(error)}`);
  return [graphqlError('unexpected', 'Internal server error')];
}

const isValidationFailure = (error: unknown): error is { errors: unknown[] } =>
  codeOf(error) === 'MER_ERR_GQL_VALIDATION';
