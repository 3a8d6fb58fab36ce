export type { Deposit } from './burn.js';
export { buildClaim, type Claim, type ClaimOptions, type RouteClaimOptions } from './claim.js';
export { ClaimError, type ClaimErrorCode } from './claim-error.js';
export {
  ApiError,
  type Burn,
  type QuoteRequest,
  type RelaysQuery,
  type RequestOptions,
  type RouteQuoteRequest,
  Xrelay,
  type XrelayOptions,
} from './client.js';
export {
  buildDeposit,
  type BuildDepositOptions,
  type DepositOptions,
  encodeHookData,
  type HookDataOptions,
} from './deposit.js';
export { DepositError, type DepositErrorCode } from './deposit-error.js';
export type { Hex, Transaction } from './abi.js';
export { buildTransfer, type Hook, type TransferOptions } from './transfer.js';
export { type Progress, waitForRelay, type WaitOptions, WaitTimeoutError } from './wait.js';
export { verifyWebhook, WebhookError, type WebhookErrorCode, type WebhookHeaders } from './webhook.js';
export * as api from './generated/index.js';
export type {
  ClientJob,
  ClientJobPage,
  EventType,
  JobStatus,
  Quote,
  Refusal,
  RelayJob,
  RelayReceipt,
  RelayTransfers,
  Route,
  RouteChain,
  RouteKind,
  RouteQuote,
  RouterVariant,
  Transfer,
  WaitCode,
  WaitingFor,
  WebhookEvent,
} from './generated/index.js';
