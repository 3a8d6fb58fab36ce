import { fail, ok, warn, type Finding } from '../../../application/finding.js';
import type { RouterVariant } from '../../../domain/cctp/forward-params.js';
import { checksummed, ZERO_WORD, type Address } from '../../../domain/hex.js';
import { codeAt, readWord } from '../contract-reader.js';
import type { RpcPool } from '../rpc-pool.js';
import { detectRouter } from './detect-router.js';
import { TRANSMITTER_ABI, XRESERVE_ABI } from './router-abi.js';

interface Settings {
  tokenMessenger: Address;
  relayFee: bigint;
}

/** Mistakes that would otherwise show only when they have cost money. */
export async function diagnoseSettings(rpc: RpcPool, variant: RouterVariant, settings: Settings): Promise<Finding[]> {
  const findings: Finding[] = [];
  if (settings.relayFee > 0n && variant !== 'relay-fee') {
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
  configured: Settings & { router: Address; transmitter: Address },
): Promise<Finding[]> {
  const { variant, xReserve, ...named } = await detectRouter(rpc, configured.router);
  const transmitter = named.transmitter ?? configured.transmitter;
  const findings = [ok('Router', `${checksummed(configured.router)} has the ${variant} ABI`)];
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
  return findings;
}
