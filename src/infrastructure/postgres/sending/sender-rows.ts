import type { EntityManager } from 'typeorm';
import type { Intent } from '../../../domain/sending/intent.js';
import type { Attempt, Receipt, Slot } from '../../../domain/sending/slot.js';
import { batch, epochMs, rows, toBigInt, toDate } from '../sql.js';

/** An intent's JSON form holds its bigints as strings, because JSON has no such type. */
export type IntentJson = Omit<Intent, 'priority' | 'maxGas' | 'gasLimit' | 'gasPrice'> & {
  gasPrice: { least: string; most: string } | null;
  priority: string;
  maxGas: string | null;
  gasLimit: string | null;
};

/** This SQL expression turns a row of `sender_intent i` into an `IntentJson`. */
export const INTENT_JSON = `json_build_object(
  'key', i.key, 'chainId', i.chain_id, 'pool', i.pool, 'to', i.target, 'data', i.data, 'accessList', i.access_list,
  'priority', i.priority::text, 'notAfter', ${epochMs('i.not_after')}, 'maxGas', i.max_gas::text,
  'state', i.state, 'ending', i.ending, 'stop', i.stop, 'gasLimit', i.gas_limit::text,
  'retryAt', ${epochMs('i.retry_at')}, 'waitingFor', i.waiting_for, 'unbudgeted', i.unbudgeted, 'basis', i.basis,
  'subject', json_build_object('kind', i.subject_kind, 'id', i.subject_id), 'number', i.try_number,
  'expectation', i.expectation, 'abandoned', i.abandoned, 'from', i.wallet, 'payers', i.payers, 'gasPrice', i.gas_price,
  'traceparent', i.traceparent, 'queuedAt', ${epochMs('i.created_at')})`;

export function toIntent({ queuedAt, ...json }: IntentJson): Intent {
  const gasPrice = json.gasPrice && { least: BigInt(json.gasPrice.least), most: BigInt(json.gasPrice.most) };
  return {
    ...json,
    ...(json.traceparent && { queuedAt }),
    gasPrice,
    priority: BigInt(json.priority),
    maxGas: toBigInt(json.maxGas),
    gasLimit: toBigInt(json.gasLimit),
  };
}

type Amounts = 'gasLimit' | 'rollupFee' | 'maxFeePerGas' | 'maxPriorityFeePerGas';
type AttemptJson = Omit<Attempt, Amounts> & Record<Amounts, string>;
type SlotJson = Omit<Slot, 'intent' | 'attempts' | 'receipt'> & {
  intent: IntentJson | null;
  attempts: [AttemptJson, ...AttemptJson[]];
  receipt: (Omit<Receipt, 'cost'> & { cost: string }) | null;
};

/** Reads slots and their attempts in one statement, so that they agree. `where` refers to `sender_slot s`. */
export async function selectSlots(db: EntityManager, where: string, values: unknown[]): Promise<Slot[]> {
  const found = await rows<{ slot: SlotJson }>(
    db,
    `SELECT json_build_object(
       'chainId', s.chain_id, 'address', s.address, 'nonce', s.nonce, 'pool', s.pool, 'payer', s.payer, 'stage', s.stage,
       'receipt', s.receipt, 'lastSend', s.last_send, 'version', s.version,
       'stranded', s.stranded AND s.stage = 'open',
       'inclusion', CASE WHEN s.block_hash IS NOT NULL THEN
         json_build_object('txHash', s.tx_hash, 'blockNumber', s.block_number, 'blockHash', s.block_hash) END,
       'intent', (SELECT ${INTENT_JSON} FROM sender_intent i WHERE i.key = s.intent_key),
       'attempts', (
         SELECT json_agg(json_build_object(
           'kind', a.kind, 'hash', a.hash, 'raw', a.raw, 'gasLimit', a.gas_limit::text, 'rollupFee', a.rollup_fee::text,
           'maxFeePerGas', a.max_fee_per_gas::text, 'maxPriorityFeePerGas', a.max_priority_fee_per_gas::text,
           'signedAt', ${epochMs('a.signed_at')}, 'signedAtBlock', a.signed_at_block) ORDER BY a.position)
         FROM sender_attempt a WHERE (a.chain_id, a.address, a.nonce) = (s.chain_id, s.address, s.nonce))) AS slot
     FROM sender_slot s WHERE ${where} ORDER BY s.address, s.nonce`,
    values,
  );
  return found.map(({ slot }) => toSlot(slot));
}

/** Stores each slot's latest attempt. */
export async function insertAttempts(db: EntityManager, slots: Slot[]): Promise<void> {
  const records = slots.map(({ chainId, address, nonce, attempts }) => {
    const attempt = attempts.at(-1) ?? attempts[0];
    return { chainId, address, nonce, position: attempts.length, ...attempt, signedAt: toDate(attempt.signedAt) };
  });
  await db.query(
    `INSERT INTO sender_attempt (chain_id, address, nonce, position, kind, hash, raw, gas_limit,
       max_fee_per_gas, max_priority_fee_per_gas, signed_at, signed_at_block, rollup_fee)
     SELECT * FROM jsonb_to_recordset($1) AS r ("chainId" bigint, address text, nonce bigint, position integer,
       kind text, hash text, raw text, "gasLimit" numeric, "maxFeePerGas" numeric, "maxPriorityFeePerGas" numeric,
       "signedAt" timestamptz, "signedAtBlock" bigint, "rollupFee" numeric)`,
    [batch(records)],
  );
}

function toSlot({ intent, attempts: [first, ...rest], receipt, ...slot }: SlotJson): Slot {
  return {
    ...slot,
    intent: intent && toIntent(intent),
    attempts: [toAttempt(first), ...rest.map(toAttempt)],
    receipt: receipt && { ...receipt, cost: BigInt(receipt.cost) },
  };
}

function toAttempt(json: AttemptJson): Attempt {
  return {
    ...json,
    gasLimit: BigInt(json.gasLimit),
    rollupFee: BigInt(json.rollupFee),
    maxFeePerGas: BigInt(json.maxFeePerGas),
    maxPriorityFeePerGas: BigInt(json.maxPriorityFeePerGas),
  };
}
