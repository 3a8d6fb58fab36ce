import type { Intent } from '../../../domain/sending/intent.js';
import { epochMs, toBigInt } from '../sql.js';

/** An intent as JSON, which cannot hold a bigint. */
export type IntentJson = Omit<Intent, 'priority' | 'maxGas' | 'gasLimit'> & {
  priority: string;
  maxGas: string | null;
  gasLimit: string | null;
};

/** Of `sender_intent i`. */
export const INTENT_JSON = `json_build_object(
  'key', i.key, 'chainId', i.chain_id, 'pool', i.pool, 'to', i.target, 'data', i.data, 'accessList', i.access_list,
  'priority', i.priority::text, 'notAfter', ${epochMs('i.not_after')}, 'maxGas', i.max_gas::text,
  'state', i.state, 'ending', i.ending, 'stop', i.stop, 'gasLimit', i.gas_limit::text,
  'retryAt', ${epochMs('i.retry_at')}, 'waitingFor', i.waiting_for, 'unbudgeted', i.unbudgeted, 'basis', i.basis)`;

export function toIntent(json: IntentJson): Intent {
  return { ...json, priority: BigInt(json.priority), maxGas: toBigInt(json.maxGas), gasLimit: toBigInt(json.gasLimit) };
}
