import { Transaction, type Signature } from 'ethers';
import type { Signer, UnsignedTransaction } from '../../application/sending/signer.js';
import { keccak, toHex, type Address, type Hex } from '../../domain/hex.js';

/** Makes a Signer of anything that can sign a 32-byte digest. */
export function digestSigner(address: Address, signDigest: (digest: Hex) => Signature | Promise<Signature>): Signer {
  return {
    address,
    async sign(unsigned) {
      const transaction = toTransaction(unsigned);
      transaction.signature = await signDigest(keccak(toHex(transaction.unsignedSerialized)));
      const raw = toHex(transaction.serialized);
      return { raw, hash: keccak(raw) };
    },
  };
}

function toTransaction({
  legacy,
  maxFeePerGas,
  maxPriorityFeePerGas,
  accessList,
  ...rest
}: UnsignedTransaction): Transaction {
  if (!legacy) return Transaction.from({ ...rest, type: 2, maxFeePerGas, maxPriorityFeePerGas, accessList });
  const envelope = accessList.length > 0 ? { type: 1, accessList } : { type: 0 };
  return Transaction.from({ ...rest, ...envelope, gasPrice: maxFeePerGas });
}
