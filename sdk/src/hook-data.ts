import type { Hex } from './abi.js';

/** The frame is the name `cctp-forward` padded to 24 bytes, a version of 4 bytes, and a payload length of zero. */
const LONE_FORWARD_FRAME = /^0x636374702d666f72776172640{24}[0-9a-f]{8}0{8}$/i;

/**
 * Says whether hookData asks for more than a mint. The transmitter ignores hookData, so a plain mint would use up the
 * burn and never run the action. A request that Circle forward the burn is no action.
 */
export const asksForAction = (hookData: Hex): boolean => hookData !== '0x' && !LONE_FORWARD_FRAME.test(hookData);
