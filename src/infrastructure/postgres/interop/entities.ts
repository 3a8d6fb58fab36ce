import { EntitySchema } from 'typeorm';
import type { InteropMessage } from '../../../domain/interop/message.js';
import type { Refund } from '../../../domain/interop/refund.js';
import { amount, boolean, integer, json, text, time, wideInteger } from '../columns.js';

export const MessageEntity = new EntitySchema<InteropMessage>({
  name: 'interop_message',
  columns: {
    id: { type: 'text', primary: true },
    source: wideInteger('source'),
    destination: amount('destination'),
    nonce: amount('nonce'),
    sender: text('sender'),
    target: text('target'),
    payload: text('payload'),
    emission: json('emission'),
    sentAt: time('sent_at'),
    parent: text('parent'),
    root: text('root'),
    depth: integer('depth'),
    status: text('status'),
    error: text('error'),
    waitingFor: json('waiting_for'),
    relay: json('relay'),
    dueAt: time('due_at'),
    intent: json('intent'),
    tries: integer('tries'),
    retries: integer('retries'),
    setback: text('setback'),
    funding: json('funding'),
    hasReceipt: boolean('has_receipt'),
    traceparent: text('traceparent'),
    version: integer('version'),
  },
});

export const RefundEntity = new EntitySchema<Refund>({
  name: 'interop_refund',
  columns: {
    id: { type: 'text', primary: true },
    chainId: wideInteger('chain_id'),
    provider: text('provider'),
    relayer: text('relayer'),
    amount: amount('amount'),
    receipt: json('receipt'),
    status: text('status'),
    txHash: text('tx_hash'),
    indexed: boolean('indexed'),
    error: text('error'),
    waitingFor: json('waiting_for'),
    dueAt: time('due_at'),
    intentKey: text('intent_key'),
    tries: integer('tries'),
    retries: integer('retries'),
  },
});
