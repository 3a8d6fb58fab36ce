export type DepositErrorCode =
  | 'not_accepting'
  | 'unsupported_source'
  | 'unknown_variant'
  | 'unknown_kind'
  | 'wrong_kind'
  | 'invalid_quote'
  | 'invalid_usdc'
  | 'invalid_fallback'
  | 'invalid_recipient'
  | 'invalid_max_fee'
  | 'invalid_hook_data'
  | 'fees_exceed_amount'
  | 'below_minimum';

export class DepositError extends Error {
  override readonly name = 'DepositError';

  constructor(
    readonly code: DepositErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** Makes the error for one field from the rest of a sentence, such as "is zero". */
export type Refuse = (problem: string) => DepositError;

export const about =
  (field: string, code: DepositErrorCode = 'invalid_quote'): Refuse =>
  (problem) =>
    new DepositError(code, `${field} ${problem}`);
