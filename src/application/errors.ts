/** The node or a signer has an outage. Work waits for it to end, and never fails. The message is safe to show. */
export class Unavailable extends Error {
  override readonly name: string = 'Unavailable';
}

/** The service is pointed at the wrong thing. This error stops a start, and later counts as an outage. */
export class Misconfigured extends Unavailable {
  override readonly name = 'Misconfigured';
}

export class NotFound extends Error {
  override readonly name = 'NotFound';
}

/** The present state does not allow the request. */
export class Conflict extends Error {
  override readonly name = 'Conflict';
}

/** The request is refused only for now. The message is for the caller. */
export class TryLater extends Error {
  override readonly name = 'TryLater';

  constructor(
    message: string,
    readonly afterSeconds: number,
  ) {
    super(message);
  }
}

/** Gives Node's or PostgreSQL's code for an error, or the empty string. */
export const codeOf = (error: unknown): string => (error instanceof Error && 'code' in error ? String(error.code) : '');

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
