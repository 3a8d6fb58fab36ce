import { fail, ok, warn, type Finding } from '../../../application/finding.js';
import { checksummed, ZERO_WORD, type Address } from '../../../domain/hex.js';
import { readWord } from '../contract-reader.js';
import type { RpcPool } from '../rpc-pool.js';
import { bytes } from '../rpc-schemas.js';
import { detectRouter } from './detect-router.js';
import { TRANSMITTER_ABI, XRESERVE_ABI } from './router-abi.js';

export async function diagnoseRouter(
  rpc: RpcPool,
  configured: { router: Address; transmitter: Address; relayFee: bigint },
): Promise<Finding[]> {
  const { variant, xReserve, ...named } = await detectRouter(rpc, configured.router);
  const transmitter = named.transmitter ?? configured.transmitter;
  const findings = [ok('Router', `${checksummed(configured.router)} has the ${variant} ABI`)];
  if (configured.relayFee > 0n && variant !== 'relay-fee') {
    findings.push(warn('Router', 'it pays no relay fee', 'Unset RELAY_FEE, and limit spending with MIN_AMOUNT.'));
  }
  if (transmitter !== configured.transmitter) {
    const text = "TRANSMITTER_ADDRESS is not the router's transmitter";
    findings.push(warn('Transmitter', text, `Set it to ${checksummed(transmitter)}.`));
  }

  const pauseOf = async (subject: string, address: Address, abi: typeof XRESERVE_ABI, effect: string) => {
    if ((await rpc.call('eth_getCode', [address, 'latest'], bytes)) === '0x') {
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
