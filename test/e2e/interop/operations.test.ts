import { AbiCoder, parseEther } from 'ethers';
import { expect, test } from 'vitest';
import { findInteropRelays } from '../../../sdk/src/generated/index.js';
import { KEY_ID, PASSWORD, startKms, writeKeystore } from '../../adapters/signers-support.js';
import { sql } from '../../support/database.js';
import { calls, OUTSIDER } from '../../support/interop-contracts.js';
import { startReceiver } from '../../support/push.js';
import { CLAIMER, RELAYERS, startPair, startRelayer } from './support.js';

const CLAIMED = { status: 'relayed', refund: { status: 'claimed' } };
const VERSION_SELECTOR = '0x54fd4d50';

async function sendPaid(source, destination) {
  const sent = await source.send(destination.chainId);
  await source.authorize([sent.hash]);
  return sent;
}

test('a keystore relays and KMS claims, a spent budget holds only relays, and a webhook hears of it all', async () => {
  const [a, b] = await startPair();
  const [kms, receiver, cctpReceiver] = [await startKms(CLAIMER), await startReceiver(), await startReceiver()];
  a.entry.interop.dailyBudget = 0;
  for (const chain of [a, b]) await chain.deposit(parseEther('1'));
  const wallets = {
    ...{ relayKeys: undefined, relayKeystores: await writeKeystore(RELAYERS[0]), keystorePassword: PASSWORD },
    ...{ claimKeys: undefined, claimKmsKeyIds: KEY_ID },
  };
  const relayer = await startRelayer(
    [a, b],
    { ...wallets, webhook: receiver.config },
    { ...kms.env(), ...cctpReceiver.env },
  );
  const eventsOf = ({ hash }) => receiver.taken.filter(({ data }) => data.messageHash === hash);
  const typesOf = (sent) => eventsOf(sent).map(({ type }) => type.replace('interop.', ''));

  // The receiver hangs, which delays neither the relay nor its claim on the chain that has no budget.
  receiver.answer = () => undefined;
  const paid = await sendPaid(a, b);
  const { relay, refund } = await relayer.reaches(paid, CLAIMED);
  expect(relay.relayer).toBe(RELAYERS[0].address);
  expect(await relayer.metric('xrelay_interop_webhook_backlog')).toBeGreaterThanOrEqual(4);
  receiver.answer = () => 204;
  for (const response of receiver.hung) response.writeHead(503).end();
  await expect
    .poll(() => typesOf(paid).filter((type) => type !== 'submitted'))
    .toEqual(['pending', 'relayed', 'refund_pending', 'refund_claimed']);
  const sequences = eventsOf(paid).map(({ sequence }) => sequence);
  expect(sequences).toEqual(sequences.toSorted((first, second) => first - second));
  expect(eventsOf(paid).at(-1).data).toMatchObject({ status: 'relayed', refund: { txHash: refund.txHash } });

  receiver.answer = ({ type }) => (type === 'interop.held' ? 410 : 204);
  const held = await sendPaid(b, a);
  await relayer.reaches(held, { status: 'pending', waitingFor: { code: 'budget' } });
  expect(await relayer.metric('xrelay_interop_waiting_messages{reason="budget"}')).toBe(1);
  expect(a.offersOf(held)).toEqual([]);

  const failures = async () => (await relayer.admin.read('interop/webhooks/failures')).items;
  await expect.poll(failures).toMatchObject([{ messageHash: held.hash, type: 'interop.held', problem: 'HTTP 410' }]);
  const [{ id }] = await failures();
  receiver.answer = () => 204;
  const resend = async () => (await relayer.admin.post(`interop/webhooks/failures/${id}/resend`)).status;
  expect(await resend()).toBe(202);
  await expect.poll(failures).toEqual([]);
  expect([typesOf(held), await resend()]).toEqual([['pending', 'held'], 404]);
  expect(cctpReceiver.attempts).toEqual([]);
  expect(relayer.service.output()).not.toContain(PASSWORD);

  const overtaken = await sendPaid(b, a);
  await relayer.reaches(overtaken, { waitingFor: { code: 'budget' } });

  // One of the two queued tries is made an hour old, and the window is then cut to less than that.
  await relayer.service.stop();
  const aged = (column) => `jsonb_set(${column}, '{time}', to_jsonb((emission->>'time')::bigint - 3600))`;
  const ageing = `UPDATE interop_message SET emission = ${aged('emission')},
    intent = jsonb_set(intent, '{emission}', ${aged('emission')}) WHERE id = $1`;
  await sql(relayer.databaseUrl, ageing, [overtaken.hash]);
  a.entry.interop.dailyBudget = 1;
  const restarted = await startRelayer([a, b], { expirySeconds: 1800 }, { DATABASE_URL: relayer.databaseUrl });
  await restarted.reaches(held, CLAIMED);
  await restarted.reaches(overtaken, { status: 'expired' });
  expect(a.offersOf(overtaken)).toEqual([]);
});

test("a relay with no indexed send is shown, and expiry follows the setting, with advice for the source's messenger", async () => {
  const [a, b] = await startPair();
  const early = await a.send(902);
  const { transactionHash: txHash } = await b.relay(early);
  await a.anvil.mine();
  a.entry.startBlock = early.id.blockNumber + 1;
  const result = AbiCoder.defaultAbiCoder().encode(['string'], ['2.0.0']);
  b.proxy.inject({ method: 'eth_call', when: ({ params }) => params[0].data === VERSION_SELECTOR, answer: { result } });
  const relayer = await startRelayer([a, b], { sponsored: 'all', expirySeconds: 3600 });

  const relaysOf = async (hash) => (await findInteropRelays({ baseUrl: relayer.baseUrl, path: { hash } })).data?.items;
  const relay = { by: 'other', txHash, relayer: OUTSIDER };
  const shown = [{ messageHash: early.hash, source: '901', destination: 902, nonce: '0', relay, message: null }];
  await expect.poll(() => relaysOf(early.hash)).toMatchObject(shown);
  expect(await relaysOf(txHash)).toMatchObject(shown);
  expect(await relaysOf(early.txHash)).toBeUndefined();
  expect(await relayer.api.request(`/interop/messages/${early.hash}`)).toMatchObject({
    status: 200,
    body: { status: 'relayed', sendIndexed: false, source: 901, sender: '', relay },
  });

  const age = ({ anvil }, seconds) => anvil.rpc('evm_increaseTime', seconds).then(() => anvil.mine());
  await age(b, 7200);
  const fromOld = await a.send(902, calls.ping(1));
  const expired = { status: 'expired', error: 'it is over 3600 seconds old', allowedActions: [] };
  await relayer.reaches(fromOld, { ...expired, recovery: { messengerVersion: '1.3.0', canResend: true } });
  await age(a, 14_400);
  const recovery = { canResend: false, advice: expect.stringContaining('must send a new message') };
  await relayer.reaches(await b.send(901), { ...expired, recovery });

  await relayer.service.stop();
  const patient = await startRelayer([a, b], { sponsored: 'all' }, { DATABASE_URL: relayer.databaseUrl });
  expect((await patient.admin.post(`interop/messages/${fromOld.hash}/retry`)).status).toBe(200);
  await patient.reaches(fromOld, { status: 'relayed', recovery: null });
});
