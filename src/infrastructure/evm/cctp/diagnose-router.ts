import { type Diagnosis, fail, ok, warn } from '../../../application/diagnosis.js';
import type { RouterVariant } from '../../../domain/cctp/xreserve.js';
import { type Address, checksummed, ZERO_ADDRESS, ZERO_WORD } from '../../../domain/hex.js';
import { TRANSFER_GAS } from '../../../domain/sending/policy.js';
import { codeAt, readWord } from '../contracts.js';
import { Rehearser } from '../rehearser.js';
import type { RpcPool } from '../rpc-pool.js';
import { toQuantity } from '../rpc-schemas.js';
import { detectRouter, XRESERVE_ABI } from './router-abi.js';
import { TRANSMITTER_ABI } from './transmitter.js';

interface Settings {
  tokenMessenger: Address;
  relayFee: bigint;
}

/** Finds mistakes in the settings that would otherwise show only when they have cost money. */
export async function diagnoseSettings(
  rpc: RpcPool,
  variant: RouterVariant | null,
  settings: Settings,
): Promise<Diagnosis[]> {
  const findings: Diagnosis[] = [];
  if (settings.relayFee > 0n && variant && variant !== 'relay-fee') {
    const remedy = 'Limit spending with MIN_AMOUNT or DAILY_GAS_BUDGET_ETH.';
    findings.push(warn('RELAY_FEE', `the ${variant} router pays no fee, so it has no effect`, remedy));
  }
  if ((await codeAt(rpc, settings.tokenMessenger)) === '0x') {
    const text = `${checksummed(settings.tokenMessenger)} has no code, so real burns will fail`;
    findings.push(warn('TOKEN_MESSENGER_ADDRESS', text, 'Check it, and IS_TESTNET.'));
  }
  return findings;
}

export async function diagnoseRouter(
  rpc: RpcPool,
  configured: Settings & { contract: Address; transmitter: Address },
): Promise<Diagnosis[]> {
  const { variant, xReserve, ...named } = await detectRouter(rpc, configured.contract);
  const transmitter = named.transmitter ?? configured.transmitter;
  const findings = [ok('Router', `${checksummed(configured.contract)} has the ${variant} ABI`)];
  findings.push(...(await diagnoseSettings(rpc, variant, configured)));
  if (transmitter !== configured.transmitter) {
    const text = "TRANSMITTER_ADDRESS is not the router's transmitter";
    findings.push(warn('Transmitter', text, `Set it to ${checksummed(transmitter)}.`));
  }

  const pauseOf = async (subject: string, address: Address, abi: typeof XRESERVE_ABI, effect: string) => {
    if ((await codeAt(rpc, address)) === '0x') {
      return fail(subject, `${checksummed(address)} has no code`, 'Check ROUTER_ADDRESS and TRANSMITTER_ADDRESS.');
    }
    const paused = ((await readWord(rpc, { address, abi }, 'paused')) ?? ZERO_WORD) !== ZERO_WORD;
    return paused
      ? warn(subject, `${checksummed(address)} is paused`, `Wait for Circle. ${effect}`)
      : ok(subject, checksummed(address));
  };
  findings.push(await pauseOf('Transmitter', transmitter, TRANSMITTER_ABI, 'Transfers wait meanwhile.'));
  if (xReserve) {
    findings.push(await pauseOf('xReserve', xReserve, XRESERVE_ABI, 'Transfers fall back after FALLBACK_HOLD_MS.'));
  }
  const probe = { from: ZERO_ADDRESS, to: ZERO_ADDRESS, gas: toQuantity(TRANSFER_GAS) };
  if (!(await new Rehearser(rpc).run(probe).catch(() => null))) {
    const text = 'the node does not answer eth_simulateV1, so only the known causes of a fallback are foreseen';
    findings.push(warn('Simulation', text, 'Add an endpoint that has it to ETHEREUM_RPC_URL.'));
  }
  return findings;
}
