import { describe, expect, test } from 'vitest';
import { sql } from '../../support/database.js';
import {
  expectAllDelivered,
  firstOffers,
  mineUntil,
  NODES,
  postBurns,
  READ_RECEIPTS,
  SEND,
  startPausedRig,
} from './support.js';

const MOMENTS = [
  ['before signing', { method: 'eth_estimateGas', reachesNode: false, stored: false }],
  ['after the commit', { method: SEND, reachesNode: false, stored: true }],
  ['after the broadcast', { method: SEND, reachesNode: true, stored: true }],
  ['before the receipt is stored', { method: READ_RECEIPTS, reachesNode: true, stored: true }],
];

describe.for(NODES)('kill -9, on $name', (node) => {
  // Only the moments around a broadcast depend on the node's pool, so the slower node is spared the others.
  const moments = MOMENTS.filter(([, { method }]) => node.name === 'anvil' || method === SEND);

  test.for(moments)('executes each job once, with no nonce gap, when killed %s', async ([, moment]) => {
    const { method, reachesNode, stored } = moment;
    const rig = await startPausedRig({}, node);
    const kill = () => posted.then(() => rig.service.kill());
    const fault = rig.proxy.inject({ method, ...(reachesNode ? { after: kill } : { before: kill, answer: 'reset' }) });
    const posted = postBurns(rig, 4);
    const burns = await posted;
    await mineUntil(rig, () => rig.service.running).toBe(false);
    fault.clear();

    const attempts = (await sql(rig.databaseUrl, 'SELECT hash FROM sender_attempt')).map(({ hash }) => hash);
    expect(attempts.length > 0).toBe(stored);
    expect(attempts).toEqual(expect.arrayContaining(firstOffers(rig.proxy).map(({ hash }) => hash)));

    await expectAllDelivered({ ...rig, ...(await rig.start({ MAX_RETRIES: '1' })) }, burns);
    const mined = (await rig.sent()).map(({ hash }) => hash);
    expect(mined).toHaveLength(burns.length);
    expect(mined).toEqual(expect.arrayContaining(attempts));
  });
});
