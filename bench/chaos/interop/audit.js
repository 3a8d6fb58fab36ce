import { Audit } from '#dist/sandbox/audit.js';
import { auditNonces } from '../nonces.js';
import { PAID_TARGET } from './load.js';
import { purposeOf, readMessages } from './truth.js';

/** Holds the API and the database against the chains. Each list names the cases of one kind of failure. */
export async function audit(stage, signal) {
  const findings = { lost: [], doubled: [], misreported: [], unclaimed: [], 'nonce gaps': [] };
  const [messages, shown] = await Promise.all([readMessages(stage.chains), listMessages(stage.fleet, signal)]);
  for (const [hash, message] of messages) auditMessage(findings, hash, message, shown.get(hash));
  const gone = [...shown.values()].filter(({ messageHash }) => !messages.has(messageHash));
  for (const { messageHash, status, refund } of gone) {
    if (status !== 'orphaned' || refund?.status === 'claimed')
      findings.misreported.push(`${messageHash} is on no chain, and shown as ${status}, refund ${refund?.status}`);
  }
  for (const chain of stage.chains) await auditWallets(findings, stage, chain);

  const count = (test) => [...messages.values()].filter(test).length;
  const [paid, nested] = [count(({ receipt }) => receipt), count(({ parent }) => parent)];
  if (paid === 0 || nested === 0) findings.lost.push('no tank-paid message, or no nested one, is on the chains');
  console.log(
    `  ${messages.size} messages stand: ${paid} tank-paid, ${nested} nested. Reorgs took ${gone.length} more`,
  );
  return findings;
}

async function listMessages(fleet, signal) {
  const shown = new Map();
  for (let query = ''; query !== null;) {
    const { body } = await fleet.request(`/interop/messages?limit=200${query}`, {}, signal);
    for (const item of body.items) shown.set(item.messageHash, item);
    query = body.nextCursor && `&cursor=${body.nextCursor}`;
  }
  return shown;
}

function auditMessage(findings, hash, { txHash, target, parent, relay, receipt, claim }, shown) {
  const state = (item) => JSON.stringify([item?.status, item?.error, item?.waitingFor]);
  if (!relay) findings.lost.push(`${hash} is not relayed, and shown as ${state(shown)}`);
  else if (target === PAID_TARGET && !claim) findings.unclaimed.push(`${hash} has the refund ${state(shown?.refund)}`);

  const pairs = {
    relayed: [shown?.status === 'relayed', relay !== undefined],
    'source transaction': [shown?.sourceTxHash, txHash],
    // The load nests one deep.
    root: [shown?.rootMessageHash, parent ?? hash],
    depth: [shown?.depth, parent ? 1 : 0],
    'relay transaction': [shown?.relay?.txHash, relay?.transactionHash],
    'relayed by': [shown?.relay?.by, relay && 'us'],
    refund: [receipt && shown?.refund?.amountWei, receipt?.args.relayCost.toString()],
    claim: [shown?.refund?.status === 'claimed' ? shown.refund.txHash : undefined, claim?.transactionHash],
  };
  for (const [name, [said, truth]] of Object.entries(pairs)) {
    if (said !== truth) findings.misreported.push(`${hash}: ${name} is shown as ${said}, and is ${truth}`);
  }
}

async function auditWallets(findings, { database, wallets }, { anvil, chainId }) {
  const slots = await database.query(
    `SELECT address, nonce::int, tx_hash FROM sender_slot WHERE chain_id = ${chainId}`,
  );
  const earlier = new Map();
  for (const { address } of wallets) {
    const mined = await new Audit(anvil).transactionsFrom(address);
    const own = slots.filter((slot) => slot.address === address.toLowerCase());
    auditNonces(findings, `${address} on chain ${chainId}`, mined, own);
    // The contracts revert a second relay or claim, so a double shows in what was sent and not in their logs.
    for (const transaction of mined) {
      const purpose = purposeOf(transaction);
      const place = `${transaction.hash} (${transaction.status} in block ${transaction.blockNumber})`;
      if (earlier.has(purpose)) findings.doubled.push(`${earlier.get(purpose)} and ${place} are both ${purpose}`);
      if (purpose) earlier.set(purpose, place);
    }
  }
}
