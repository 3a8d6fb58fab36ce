import { createRequire } from 'node:module';
import { AbiCoder, Interface, type InterfaceAbi } from 'ethers';
import { slice, toHex, type Hex } from '../../domain/hex.js';
import { printable } from '../../domain/text.js';

const require = createRequire(import.meta.url);

/** By its file's name in `abi/`. */
export const loadAbi = (name: string): Interface => new Interface(require(`#abi/${name}.json`) as InterfaceAbi);

export function topicOf(abi: Interface, event: string): Hex {
  const fragment = abi.getEvent(event);
  if (!fragment) throw new Error(`The ABI has no event ${event}`);
  return toHex(fragment.topicHash);
}

const ERROR_STRING = '0x08c379a0';

/** The text of an `Error(string)`, the start of any other revert data, or null for none. */
export function revertReason(data: Hex | null): string | null {
  if (data === null || data === '0x') return null;
  if (slice(data, 0, 4) === ERROR_STRING) {
    try {
      // As bytes, because a contract's text need not be UTF-8.
      const text = String(AbiCoder.defaultAbiCoder().decode(['bytes'], slice(data, 4))[0]);
      return printable(Buffer.from(text.slice(2), 'hex').toString());
    } catch {
      // Shown as bytes, below.
    }
  }
  return `revert data ${slice(data, 0, 36)}`;
}
