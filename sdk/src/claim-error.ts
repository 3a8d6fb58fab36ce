export type ClaimErrorCode =
  | 'pending'
  | 'not_found'
  | 'not_ours'
  | 'ambiguous'
  | 'invalid_reply'
  | 'invalid_router'
  | 'invalid_route'
  | 'unknown_variant'
  | 'unknown_kind';

export class ClaimError extends Error {
  override readonly name = 'ClaimError';

  constructor(
    readonly code: ClaimErrorCode,
    message: string,
  ) {
    super(message);
  }
}
