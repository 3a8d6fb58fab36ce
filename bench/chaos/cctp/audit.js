import { auditNonces } from '../nonces.js';
import { deliveriesOn } from './truth.js';

/** Names each field that is not shown as it should be. */
const differences = (shown, truth) =>
  Object.entries(truth)
    .filter(([field, value]) => shown?.[field] !== value)
    .map(([field, value]) => `${field} ${shown?.[field]} in place of ${value}`);

async function auditBurn(findings, { txHash, chain, route, tag }, deliveries, get) {
  const burn = `${txHash} (${route} on ${chain.name})`;
  const job = await get(`/relay/${txHash}`);
  const { transfers = [] } = await get(`/relay/${txHash}/transfers`);
  const runs = tag ? await chain.hookRuns(tag) : 1;
  if (runs !== 1) findings['hook runs'].push(`${burn} ran its hook ${runs} times`);
  if (deliveries.length > 1) findings.doubled.push(`${burn} arrived ${deliveries.length} times`);
  if (deliveries.length === 0) {
    findings.lost.push(`${burn} is not delivered, and shown as ${job.status}: ${JSON.stringify(transfers)}`);
    if (job.status === 'confirmed') findings.misreported.push(`${burn} is shown as confirmed`);
    return;
  }

  const [{ facts }] = deliveries;
  if (facts.route !== route) findings.misrouted.push(`${burn} was delivered by ${facts.route}`);
  const shared = { status: 'confirmed', ethTxHash: facts.destinationTxHash, outcome: facts.outcome };
  const wrong = [
    ...differences({ ...job, transfers: transfers.length }, { ...shared, transfers: 1 }),
    ...differences(transfers[0], { ...shared, ...facts }),
  ];
  if (wrong.length > 0) findings.misreported.push(`${burn} shows ${wrong.join(', ')}`);
}

async function auditWallets(findings, chain, { wallets, database }) {
  const slots = await database.query(
    `SELECT address, nonce::int, tx_hash FROM sender_slot WHERE chain_id = ${chain.chainId}`,
  );
  const calls = new Set();
  for (const wallet of wallets) {
    const mined = await chain.audit.transactionsFrom(wallet.address);
    const own = slots.filter(({ address }) => address === wallet.address.toLowerCase());
    auditNonces(findings, `${wallet.address} on ${chain.name}`, mined, own);
    // The transmitter reverts a second delivery, so a double shows in what was sent and not in what arrived.
    for (const { hash, data } of mined.filter(({ data }) => data !== '0x')) {
      if (calls.has(data)) findings.doubled.push(`${hash} on ${chain.name} repeats an earlier relay`);
      calls.add(data);
    }
  }
}

/** Holds the API and the database against the chains. Each list names the cases of one kind of failure. */
export async function audit(stage, signal) {
  const findings = { lost: [], doubled: [], misrouted: [], misreported: [], 'hook runs': [], 'nonce gaps': [] };
  const get = async (path) => (await stage.fleet.request(path, {}, signal)).body;
  const deliveries = (await Promise.all(stage.chains.map(deliveriesOn))).flat();
  for (const burn of stage.burns) {
    const own = deliveries.filter(({ nonce }) => nonce === burn.nonce);
    await auditBurn(findings, burn, own, get);
  }
  for (const chain of stage.chains) await auditWallets(findings, chain, stage);
  return findings;
}
