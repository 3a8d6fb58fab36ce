import { inUsdc } from '../relay-fee.js';
import type { Hex } from '../../hex.js';

/** A check is `skipped` only when a node no longer holds the state that it needs. */
export interface Check {
  name: string;
  result: 'ok' | 'failed' | 'skipped';
  detail: string;
}

/** Something that was said which xrelay did not expect. It does not fail a run. */
export interface Surprise {
  from: 'Iris' | 'service' | 'source node' | 'destination node';
  text: string;
}

export type StageName = 'preflight' | 'approval' | 'burn' | 'attestation' | 'delivery' | 'finality';

/** A run that is `refused` has burnt nothing. One that is `unfinished` was interrupted, or ran out of time. */
export type Verdict = 'passed' | 'failed' | 'refused' | 'unfinished';

/** `--json` prints this as it is, so its fields are public interface. */
export interface Report {
  verdict: Verdict;
  reason: string | null;
  route: string | null;
  sourceChainId: number | null;
  destinationChainId: number | null;
  /** The amount is in USDC's smallest unit. */
  amount: string | null;
  burnTxHash: Hex | null;
  destinationTxHash: Hex | null;
  stages: { name: StageName; seconds: number; finished: boolean }[];
  checks: Check[];
  unexpected: Surprise[];
  nextSteps: string[];
}

export const check = (name: string, holds: boolean, detail: string): Check => ({
  name,
  result: holds ? 'ok' : 'failed',
  detail,
});

export const usdc = (units: bigint): string => (units < 0n ? `-${usdc(-units)}` : inUsdc(units));

/** Tells someone whose burn has not been seen to arrive how to go on. */
export const stepsAfter = (burnTxHash: Hex): string[] => [
  `To go on without burning again, run the same command with --resume ${burnTxHash}`,
  `A mined burn can be delivered later. On the service's machine, \`xrelay status ${burnTxHash}\` says what it waits for.`,
  'If the service will not deliver it, send the transaction from the SDK\'s buildClaim: see "Relay a held transfer yourself" in the manual.',
];
