import { wordAt } from '../abi-words.js';
import type { LogFilter } from '../chain/blocks.js';
import { addressToWord, eventTopic, ZERO_WORD, type Address } from '../hex.js';
import type { Deployment } from './deployment.js';
import { canRestart, restarted, type Job } from './job.js';

const DEPOSIT_FOR_BURN = eventTopic(
  'DepositForBurn(address,uint256,address,bytes32,uint32,bytes32,bytes32,uint256,uint32,bytes)',
);

/** Burns to the router on Ethereum. Neither the recipient nor the destination is indexed. */
export function burnsTo(router: Address, tokenMessenger: Address): LogFilter {
  return {
    address: tokenMessenger,
    topics: [DEPOSIT_FOR_BURN],
    accepts: ({ data }) => wordAt(data, 1) === addressToWord(router) && wordAt(data, 2) === ZERO_WORD,
  };
}

/** A burn that we have seen on its chain is real, so it gets the long wait, even if it was posted and timed out before. */
export function seenOnChain(job: Job, deployment: Deployment, now: number): Job {
  if (job.seenAt !== null) return job;
  return { ...(canRestart(job, deployment) ? restarted(job, deployment, now) : job), seenAt: now };
}
