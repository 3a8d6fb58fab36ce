import type { MessageStatus } from './message.js';

const SEND_ANEW = 'the application must send a new message';

/** Says what can be done about a failed or expired message. `canResend` is null if its messenger's version is unknown. */
export function adviceFor(status: Extract<MessageStatus, 'failed' | 'expired'>, canResend: boolean | null): string {
  if (status === 'failed') {
    const retry = 'An operator can retry it once the cause is gone, until it expires.';
    if (canResend === false) return `${retry} The source's messenger has no resendMessage.`;
    return `${retry} resendMessage on the source chain also starts it again${canResend ? '' : ', if that messenger has it'}.`;
  }
  if (canResend) return 'Call resendMessage on the source chain, which gives it a new expiry.';
  if (canResend === false) return `The source's messenger has no resendMessage, so ${SEND_ANEW}.`;
  return `Call resendMessage on the source chain, if its messenger has it: 1.3.0 does, and 2.0.0 does not. Otherwise ${SEND_ANEW}.`;
}
