import { byteLength, readUint, slice, type Hex } from '../../../domain/hex.js';
import { loadAbi, revertReason } from '../abi.js';

export const MESSENGER_ABI = loadAbi('L2ToL2CrossDomainMessenger');
export const GAS_TANK_ABI = loadAbi('GasTank');
export const DRIPPIE_ABI = loadAbi('Drippie');
export const FEE_ORACLE_ABI = loadAbi('GasPriceOracle');

const PANIC = '0x4e487b71';

/** The name of a known error, or its text. A target's revert passes through the messenger, so it may be an imitation. */
export function explainRevert(data: Hex | null): string {
  if (data && byteLength(data) === 36 && slice(data, 0, 4) === PANIC) return `Panic(${readUint(data, 4)})`;
  const known = data && byteLength(data) === 4 ? (MESSENGER_ABI.getError(data) ?? GAS_TANK_ABI.getError(data)) : null;
  return known?.name ?? revertReason(data) ?? 'reverted with no reason';
}
