import { computeAddress, type Signature, SigningKey, Transaction } from 'ethers';
import type { Signer, UnsignedTransaction } from '../../application/sending/signer.js';
import { type Address, type Hex, keccak, toHex } from '../../domain/hex.js';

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

function toTransaction(unsigned: UnsignedTransaction): Transaction {
  const { legacy, maxFeePerGas, maxPriorityFeePerGas, accessList, ...rest } = unsigned;
  if (!legacy) return Transaction.from({ ...rest, type: 2, maxFeePerGas, maxPriorityFeePerGas, accessList });
  const envelope = accessList.length > 0 ? { type: 1, accessList } : { type: 0 };
  return Transaction.from({ ...rest, ...envelope, gasPrice: maxFeePerGas });
}

export function keySigner(privateKey: Hex): Signer {
  const key = new SigningKey(privateKey);
  return digestSigner(toHex(computeAddress(key)), (digest) => key.sign(digest));
}
