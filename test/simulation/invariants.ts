import { isDeepStrictEqual } from 'node:util';
import { findUse, usesUpTo } from './chain/blocks.js';
import { logsOf, REVERT_DATA } from './chain/contract.js';
import { outbids } from './chain/geth-pool.js';
import { FEE_CAP } from './settings.js';

// Judged by the model chain and the lane's own records. The sender's rows are read only for its attempts.

const NOOP_CAP = (FEE_CAP * 11n) / 10n;
/** Steps of 10% from the lowest opening fee to the cap, and a no-op. */
const MAX_ATTEMPTS = Math.ceil(Math.log(Number(FEE_CAP) / 50) / Math.log(1.1)) + 2;

function demand(world, holds, invariant, detail) {
  if (!holds) world.fail(new Error(`Broken: ${invariant} (${detail()})`));
}

const place = (tx) => `nonce ${tx.nonce} of ${tx.from}`;
const isStoppedBy = (job, time) => Math.min(job.withdrawnAt ?? Infinity, job.notAfter ?? Infinity) < time;

export function checkBlock(world, block) {
  for (const { tx } of block.uses.filter(({ tx }) => tx.key)) {
    const other = findUse(block, (other) => other.key === tx.key && other !== tx);
    demand(world, !other, 'an intent executes at most once', () => `${tx.key}: ${place(other.tx)}, ${place(tx)}`);
  }
}

export function checkSigned(world, tx) {
  const cap = tx.key ? FEE_CAP : NOOP_CAP;
  demand(world, tx.maxFeePerGas <= cap, 'nothing is signed above the cap', () => `${tx.maxFeePerGas}, ${place(tx)}`);
}

/** A pass that was already under way cannot know better. */
export function checkBroadcast(world, tx, passStartedAt) {
  if (world.published.has(tx)) world.note('rebroadcast');
  const stopped = tx.key && isStoppedBy(world.jobs.get(tx.key), passStartedAt);
  demand(world, !stopped, 'a withdrawn or expired intent is not sent', () => `${tx.key}, ${place(tx)}`);
}

/** As each report arrives. */
export function checkReport(world, report) {
  const job = world.jobs.get(report.key);
  const detail = () => JSON.stringify({ report, last: job.report });
  const wasFinal = job.report && isLastWord(job.report);
  demand(world, !wasFinal || isDeepStrictEqual(report, job.report), 'an ending is never taken back', detail);
  if (report.final) {
    const use = findUse(world.chain.tip, (tx) => tx.hash === report.txHash);
    demand(world, use && world.chain.isFinal(use.block), 'what is reported final is final', detail);
  }
}

const isLastWord = (report) => report.final || (report.state !== 'queued' && !report.txHash);

export const hasEnded = ({ report }) => report !== null && (isLastWord(report) || report.state === 'reverted');

/** Once the sender has nothing left to do, or has run out of time. */
export function checkEnd(world, slots) {
  const { chain, jobs } = world;
  const uses = usesUpTo(chain.tip);
  for (const slot of slots) checkAttempts(world, slot);

  // Bytes that are out and whose nonce is unused either wait behind a gap or could still run.
  for (const tx of world.published) {
    const { nonce } = chain.account(tx.from);
    demand(world, tx.nonce < nonce, 'no nonce is left open', () => `${place(tx)} is out, the chain is at ${nonce}`);
  }
  for (const [key, job] of jobs) {
    const detail = () => `${key}: ${JSON.stringify(job)}`;
    demand(world, hasEnded(job), 'every intent ends', detail);
    const use = uses.find(({ tx }) => tx.key === key);
    const matches = truthsOf(job, use).some((truth) => isDeepStrictEqual(job.report, { key, ...truth }));
    demand(world, matches, 'the last report matches the chain', () => `${detail()}, mined: ${use?.tx.hash}`);
  }
  for (const { stage, nonce, address } of slots) {
    demand(world, stage === 'final', 'every nonce becomes final', () => `nonce ${nonce} of ${address} is ${stage}`);
  }
}

/** The reports that would be true. No outage is among the causes. */
function truthsOf({ nature, withdrawnAt, notAfter }, use) {
  if (use?.success) {
    return [{ state: 'succeeded', txHash: use.tx.hash, blockNumber: use.block.number, logs: logsOf(use), final: true }];
  }
  if (use) return [{ state: 'reverted', txHash: use.tx.hash, data: REVERT_DATA }];
  return [
    nature === 'reverting' && { state: 'reverted', txHash: null, data: REVERT_DATA },
    nature === 'costly' && { state: 'too_costly', gas: '2000000' },
    nature === 'oversized' && { state: 'dropped', cause: 'invalid' },
    withdrawnAt !== null && { state: 'dropped', cause: 'withdrawn' },
    notAfter !== null && { state: 'dropped', cause: 'expired' },
  ].filter(Boolean);
}

function checkAttempts(world, { attempts }) {
  const detail = () => attempts.map(({ raw }) => raw).join(', ');
  demand(world, attempts.length <= MAX_ATTEMPTS, 'attempts stay bounded', detail);
  attempts.slice(1).forEach((attempt, index) => {
    const old = attempts[index];
    demand(world, outbids(attempt, old), 'a replacement raises both fees by 10%', detail);
    demand(world, old.kind === 'call' || attempt.kind === 'noop', 'a cancelled call is not signed again', detail);
    const passedOver = attempt.signedAtBlock > old.signedAtBlock;
    demand(world, attempt.kind !== old.kind || passedOver, 'a bump waits for a block', detail);
  });
}
