import type { EntityManager } from 'typeorm';
import type { Attempt, Receipt, Slot } from '../../../domain/sending/slot.js';
import { batch, epochMs, rows, toDate } from '../sql.js';
import { INTENT_JSON, toIntent, type IntentJson } from './intent-rows.js';

type Amounts = 'gasLimit' | 'maxFeePerGas' | 'maxPriorityFeePerGas';
type AttemptJson = Omit<Attempt, Amounts> & Record<Amounts, string>;
type SlotJson = Omit<Slot, 'intent' | 'attempts' | 'receipt'> & {
  intent: IntentJson | null;
  attempts: [AttemptJson, ...AttemptJson[]];
  receipt: (Omit<Receipt, 'cost'> & { cost: string }) | null;
};

/** One statement, so that a slot and its attempts come from the same instant. `where` names `sender_slot s`. */
export async function selectSlots(db: EntityManager, where: string, values: unknown[]): Promise<Slot[]> {
  const found = await rows<{ slot: SlotJson }>(
    db,
    `SELECT json_build_object(
       'chainId', s.chain_id, 'address', s.address, 'nonce', s.nonce, 'pool', s.pool, 'stage', s.stage,
       'receipt', s.receipt, 'lastSend', s.last_send, 'version', s.version,
       'inclusion', CASE WHEN s.block_hash IS NOT NULL THEN
         json_build_object('txHash', s.tx_hash, 'blockNumber', s.block_number, 'blockHash', s.block_hash) END,
       'intent', (SELECT ${INTENT_JSON} FROM sender_intent i WHERE i.key = s.intent_key),
       'attempts', (
         SELECT json_agg(json_build_object(
           'kind', a.kind, 'hash', a.hash, 'raw', a.raw, 'gasLimit', a.gas_limit::text,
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
       max_fee_per_gas, max_priority_fee_per_gas, signed_at, signed_at_block)
     SELECT * FROM jsonb_to_recordset($1) AS r ("chainId" bigint, address text, nonce bigint, position integer,
       kind text, hash text, raw text, "gasLimit" numeric, "maxFeePerGas" numeric, "maxPriorityFeePerGas" numeric,
       "signedAt" timestamptz, "signedAtBlock" bigint)`,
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
    maxFeePerGas: BigInt(json.maxFeePerGas),
    maxPriorityFeePerGas: BigInt(json.maxPriorityFeePerGas),
  };
}
