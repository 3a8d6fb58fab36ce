import { EntitySchema } from 'typeorm';
import type { Job } from '../../../domain/cctp/job.js';
import type { Transfer } from '../../../domain/cctp/transfer.js';
import { amount, boolean, integer, json, text, time, wideInteger } from '../columns.js';

export const JobEntity = new EntitySchema<Job>({
  name: 'cctp_job',
  columns: {
    id: { type: 'bigint', primary: true },
    sourceDomain: integer('source_domain'),
    txHash: text('tx_hash'),
    chainId: wideInteger('chain_id'),
    router: text('router'),
    createdAt: time('created_at'),
    traceparent: text('traceparent'),
    sequence: integer('sequence'),
    incomplete: boolean('incomplete'),
    pollingSince: time('polling_since'),
    polls: integer('polls'),
    nextPollAt: time('next_poll_at'),
    seenAt: time('seen_at'),
    pollError: text('poll_error'),
    pollWait: json('poll_wait'),
    status: text('status'),
    outcome: text('outcome'),
    error: text('error'),
    ethTxHash: text('eth_tx_hash'),
    attestedAt: time('attested_at'),
    submittedAt: time('submitted_at'),
    confirmedAt: time('confirmed_at'),
  },
});

export const TransferEntity = new EntitySchema<Transfer>({
  name: 'cctp_transfer',
  columns: {
    id: { type: 'text', primary: true },
    sourceDomain: wideInteger('source_domain'),
    nonce: text('nonce'),
    chainId: wideInteger('chain_id'),
    router: text('router'),
    burnTxHash: text('burn_tx_hash'),
    message: text('message'),
    attestation: text('attestation'),
    amount: amount('amount'),
    status: text('status'),
    outcome: text('outcome'),
    recovered: boolean('recovered'),
    error: text('error'),
    ethTxHash: text('eth_tx_hash'),
    ethBlockNumber: wideInteger('eth_block_number'),
    finalized: boolean('finalized'),
    waitingFor: json('waiting_for'),
    dueAt: time('due_at'),
    intentKey: text('intent_key'),
    tries: integer('tries'),
    retries: integer('retries'),
    remoteDomain: wideInteger('remote_domain'),
    relayFee: amount('relay_fee'),
    released: boolean('released'),
    traceparent: text('traceparent'),
    setback: json('setback'),
    stale: json('stale'),
    pausedSince: time('paused_since'),
    attestedAt: time('attested_at'),
    submittedAt: time('submitted_at'),
    confirmedAt: time('confirmed_at'),
    version: integer('version'),
  },
});

export const CCTP_ENTITIES = [JobEntity, TransferEntity];
