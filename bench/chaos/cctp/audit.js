import { auditNonces } from '../nonces.js';

/** Holds the API and the database against the chain. Each list names the cases of one kind of failure. */
export async function audit({ world, wallets, fleet, database, burns }, signal) {
  const findings = { lost: [], doubled: [], misreported: [], 'nonce gaps': [] };
  const settlements = new Map((await world.audit.settlements()).map((settled) => [settled.nonce, settled]));
  for (const { txHash, nonce } of burns) {
    const settled = settlements.get(nonce);
    const { body: job } = await fleet.request(`/relay/${txHash}`, {}, signal);
    if (!settled) findings.lost.push(`${txHash} is not settled, and shown as ${job.status}`);
    const isTrue = settled
      ? job.status === 'confirmed' && job.ethTxHash === settled.txHash && job.outcome === settled.outcome
      : job.status !== 'confirmed';
    if (!isTrue) findings.misreported.push(`${txHash} is shown as ${JSON.stringify(job)}`);
  }

  const slots = await database.query('SELECT address, nonce::int, tx_hash FROM sender_slot');
  const calls = new Set();
  for (const wallet of wallets) {
    const mined = await world.audit.transactionsFrom(wallet.address);
    const own = slots.filter(({ address }) => address === wallet.address.toLowerCase());
    auditNonces(findings, wallet.address, mined, own);
    // The router reverts a second relay, so a double shows in what was sent and not in what was settled.
    for (const { hash, data } of mined.filter(({ data }) => data !== '0x')) {
      if (calls.has(data)) findings.doubled.push(`${hash} repeats an earlier relay`);
      calls.add(data);
    }
  }
  return findings;
}
