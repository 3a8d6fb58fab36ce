/** An outage of the node or a signer. Work waits, and never fails, for one. The message is safe to show. */
export class Unavailable extends Error {
  override readonly name: string = 'Unavailable';
}

/** The service is pointed at the wrong thing. It stops a start; met later, it is an outage like any other. */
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

/** A request that is refused only for now. The message is for the caller. */
export class TryLater extends Error {
  override readonly name = 'TryLater';

  constructor(
    message: string,
    readonly afterSeconds: number,
  ) {
    super(message);
  }
}

/** Node's or PostgreSQL's code for an error, or the empty string. */
export const codeOf = (error: unknown): string => (error instanceof Error && 'code' in error ? String(error.code) : '');

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
