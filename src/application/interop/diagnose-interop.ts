import { decimal } from '../../domain/bigint.js';
import { ZERO_ADDRESS } from '../../domain/hex.js';
import { examine, ok, warn, type Finding } from '../finding.js';
import type { InteropChain } from './interop-chain.js';

const LOW_DRIPPIE = 10n ** 18n;

export async function diagnoseInterop(name: string, chain: InteropChain): Promise<Finding[]> {
  const tank = async () => {
    await chain.account(ZERO_ADDRESS, await chain.moment());
    return [];
  };
  const drippie = async () => {
    const balance = await chain.drippieBalance();
    const [subject, text] = [`Drippie on ${name}`, `${decimal(balance, 18)} ETH`];
    return [balance < LOW_DRIPPIE ? warn(subject, text, 'Check its address, and send it ETH.') : ok(subject, text)];
  };
  return [
    ...(chain.gasTank ? await examine(`Gas tank on ${name}`, 'Check its address.', tank) : []),
    ...(chain.drippie ? await examine(`Drippie on ${name}`, 'Mend its endpoints first.', drippie) : []),
  ];
}
