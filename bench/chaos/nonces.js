/** Holds a wallet's stored nonces against its mined transactions. */
export function auditNonces(findings, walletName, mined, slots) {
  const end = Math.max(mined.length, ...slots.map(({ nonce }) => nonce + 1));
  for (let nonce = 0; nonce < end; nonce++) {
    const slot = slots.find((row) => row.nonce === nonce);
    const where = `nonce ${nonce} of ${walletName}`;
    if (!mined[nonce] || !slot) findings['nonce gaps'].push(`${where} is not ${slot ? 'mined' : 'stored'}`);
    else if (slot.tx_hash !== mined[nonce].hash) findings.misreported.push(`${where} is stored as ${slot.tx_hash}`);
  }
}
