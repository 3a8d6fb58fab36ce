import { inspect, isDeepStrictEqual } from 'node:util';
import { POOL_PAYS } from '../../src/domain/sending/intent.js';
import { findUse, usesUpTo } from './chain/blocks.js';
import { FILTERED_WORDS, logsOf, ODD_WORDS, OVERSIZED_WORDS, REVERT_DATA } from './chain/contract.js';
import { outbids } from './chain/geth-pool.js';
import { FEE_CAP } from './settings.js';

// Judged by the model chain and the lane's own records. The sender's rows are read only for its attempts, and
// for which slots it has left stranded.

const NOOP_CAP = (FEE_CAP * 11n) / 10n;
/** Steps of 10% from the lowest opening fee to the cap, and a no-op. */
const MAX_ATTEMPTS = Math.ceil(Math.log(Number(FEE_CAP) / 50) / Math.log(1.1)) + 2;

export function demand(world, holds, invariant, detail) {
  if (!holds) world.fail(new Error(`Broken: ${invariant} (${detail()})`));
}

export const place = (tx) => `nonce ${tx.nonce} of ${tx.from}`;
const isStoppedBy = (job, time) => Math.min(job.withdrawnAt ?? Infinity, job.notAfter ?? Infinity) < time;

export function checkBlock(world, block) {
  for (const { tx } of block.uses.filter(({ tx }) => tx.key)) {
    const other = findUse(block, (other) => other.key === tx.key && other !== tx);
    demand(world, !other, 'an intent executes at most once', () => `${tx.key}: ${place(other.tx)}, ${place(tx)}`);
  }
  for (const { tx, logs } of block.uses.filter(({ tx }) => world.jobs.get(tx.key)?.nature === 'hungry')) {
    demand(world, logs.length > 0, 'a call has the gas for its expected log', () => `${tx.gasLimit}, ${place(tx)}`);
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

export function checkClaim(world, [slot], passStartedAt) {
  const isPaused = (world.faults.pausedAt ?? Infinity) < passStartedAt;
  demand(world, !isPaused, 'no nonce is taken during a pause', () => `nonce ${slot.nonce} of ${slot.address}`);
}

/** As each report arrives. */
export function checkReport(world, report) {
  const job = world.jobs.get(report.key);
  const detail = () => JSON.stringify({ report, last: job.report });
  const { key, subject, number } = report;
  demand(world, isDeepStrictEqual({ key, subject, number }, job.named), 'a report names its subject and try', detail);
  if (job.report && isLastWord(job.report) && !isDeepStrictEqual(report, job.report)) {
    const wasMined = world.chain.receipts.get(report.txHash)?.tx.key === report.key;
    demand(world, wasMined && mayBeAbandonment(world, job.report), 'only its mined call takes back an ending', detail);
    world.note('call overturns its ending');
  }
  if (report.final) {
    const use = findUse(world.chain.tip, (tx) => tx.hash === report.txHash);
    demand(world, use && world.chain.isFinal(use.block), 'what is reported final is final', detail);
  }
}

const isLastWord = (report) => report.final || (report.state !== 'queued' && !report.txHash);

/** A count that is wrong only once strands nothing. A reorg can take back nonces that were used elsewhere. */
const mayStrand = ({ counts }, key) =>
  counts.has('wrong count') || key === 'planted' || (counts.has('reorg') && counts.has('foreign use'));

/** Whether the sender may have given up on a signed call. A stranded one keeps the cause that had already stopped it. */
function mayBeAbandonment(world, { key, state, cause }) {
  if (state === 'reverted') return world.settings.sendsPrivately;
  return cause === 'invalid' || cause === 'unmet' || (state === 'dropped' && mayStrand(world, key));
}

export const hasEnded = ({ report }) => report !== null && (isLastWord(report) || report.state === 'reverted');

/** Once the sender has nothing left to do, or has run out of time. */
export function checkEnd(world, slots) {
  const { chain, jobs } = world;
  const uses = usesUpTo(chain.tip);
  for (const slot of slots) checkAttempts(world, slot);

  const stranded = slots.filter((slot) => slot.stranded && slot.nonce > chain.account(slot.address).nonce);
  // Bytes that are out and whose nonce is unused either wait behind a gap or could still run.
  for (const tx of world.published) {
    const { nonce } = chain.account(tx.from);
    const isStranded = stranded.some((slot) => slot.address === tx.from && slot.nonce === tx.nonce);
    demand(
      world,
      tx.nonce < nonce || isStranded,
      'no nonce is left open',
      () => `${place(tx)} is out, the chain is at ${nonce}`,
    );
  }
  for (const [key, job] of jobs) {
    const detail = () => `${key}: ${inspect(job, { depth: 4, breakLength: Infinity })}`;
    demand(world, hasEnded(job), 'every intent ends', detail);
    const use = uses.find(({ tx }) => tx.key === key);
    const matches = truthsOf(world, key, use).some((truth) =>
      isDeepStrictEqual(job.report, { ...job.named, ...truth }),
    );
    demand(world, matches, 'the last report matches the chain', () => `${detail()}, mined: ${use?.tx.hash}`);
  }
  for (const { stage, nonce, address } of slots.filter((slot) => !stranded.includes(slot))) {
    demand(world, stage === 'final', 'every nonce becomes final', () => `nonce ${nonce} of ${address} is ${stage}`);
  }
}

/** The reports that would be true. No outage is among the causes. */
function truthsOf(world, key, use) {
  const { jobs, framed } = world;
  const { nature, withdrawnAt, notAfter } = jobs.get(key);
  if (use?.success) {
    const mined = { txHash: use.tx.hash, blockNumber: use.block.number, logs: logsOf(use), cost: use.cost };
    return [{ state: 'succeeded', ...mined, final: true, payer: POOL_PAYS }];
  }
  if (use) return [{ state: 'reverted', txHash: use.tx.hash, data: REVERT_DATA }];
  const invalid = (words) => ({ state: 'dropped', cause: 'invalid', words });
  return [
    ['reverting', 'preempted'].includes(nature) && { state: 'reverted', txHash: null, data: REVERT_DATA },
    nature === 'costly' && { state: 'too_costly', gas: '2000000' },
    nature === 'oversized' && invalid(OVERSIZED_WORDS),
    nature === 'filtered' && invalid(FILTERED_WORDS),
    framed.has(key) && invalid(ODD_WORDS),
    nature === 'souring' && { state: 'dropped', cause: 'unmet' },
    mayStrand(world, key) && !key.startsWith('later') && { state: 'dropped', cause: 'stranded' },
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
    const wasRefused = attempts.slice(0, index).some(({ raw }) => world.refused.has(world.signed.get(raw)));
    demand(
      world,
      old.kind === 'call' || attempt.kind === 'noop' || wasRefused,
      'a cancelled call is not signed again',
      detail,
    );
    const passedOver = attempt.signedAtBlock > old.signedAtBlock;
    demand(world, attempt.kind !== old.kind || passedOver, 'a bump waits for a block', detail);
  });
}
