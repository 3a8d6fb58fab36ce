export { buildClaim, type ClaimOptions, ClaimError, type ClaimErrorCode } from './claim.js';
export { ApiError, type Burn, type QuoteRequest, type RequestOptions, Xrelay, type XrelayOptions } from './client.js';
export { buildDeposit, type Deposit, DepositError, type DepositErrorCode, type DepositOptions } from './deposit.js';
export type { Hex, Transaction } from './abi.js';
export { type Progress, waitForRelay, type WaitOptions, WaitTimeoutError } from './wait.js';
export * as api from './generated/index.js';
export type {
  JobStatus,
  Quote,
  Refusal,
  RelayJob,
  RelayReceipt,
  RelayTransfers,
  RouterVariant,
  Transfer,
  WaitCode,
  WaitingFor,
} from './generated/index.js';
