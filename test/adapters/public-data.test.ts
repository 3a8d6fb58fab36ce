import { expect, it, onTestFinished } from 'vitest';
import { Iris } from '../../sandbox/iris/iris.js';
import { parseMessage } from '../../src/domain/cctp/message.js';
import { recoverAttesters } from '../../src/infrastructure/evm/cctp/attesters.js';
import { HttpIris } from '../../src/infrastructure/iris/http-iris.js';
import { validate, word } from '../domain/cctp/builders.js';
import { describePublicData } from '../support/public-data.js';

describePublicData('cctp-messages.json', (entries) => {
  const [v1, v2] = [1, 2].map((version) => entries.filter(({ cctpVersion }) => cctpVersion === version));

  it('holds messages of both versions', () => {
    expect(Math.min(v1.length, v2.length)).toBeGreaterThan(0);
  });

  it.each(v2)("v2 message %$ has its recorded fields and signers, and is not our router's", (entry) => {
    const { burn, finalityExecuted, ...header } = parseMessage(entry.message);
    const body = Object.entries(burn ?? {}).map(([name, value]) => [name, String(value)]);
    const length = 148 + (header.messageBody.length - 2) / 2;
    const fields = { ...header, ...Object.fromEntries(body), finalityThresholdExecuted: finalityExecuted, length };
    expect(fields).toMatchObject(entry.parsed);
    expect(burn !== null).toBe('amount' in entry.parsed);
    if (entry.verified === 'signatures') {
      expect(recoverAttesters(entry.message, entry.attestation)).toEqual(entry.signers);
    }
    expect(validate(entry.message).valid).toBe(false);
  });

  it.each(v1)('v1 message %$ is refused by name', ({ message, parsed }) => {
    expect(() => parseMessage(message)).toThrow(/unsupported message version 0.*CCTP v1/);
    const reason = parsed.length < 248 ? 'message too short' : 'unsupported message version 0';
    expect(validate(message)).toEqual({ valid: false, reason });
  });
});

describePublicData('iris-responses.json', (replies) => {
  it.each(replies)('reply %$ is understood: $httpStatus, $kind', async ({ httpStatus, kind, body }) => {
    const server = await Iris.start();
    const iris = new HttpIris(server.url, 10_000);
    onTestFinished(() => iris.close().then(() => server.stop()));
    server.override = () => ({ status: httpStatus, body });

    if (kind.includes('reattest')) return expect(await iris.reattest(word(1))).toEqual({ kind: 'refused' });
    const answer = await iris.messages({ sourceDomain: 0, txHash: word(1) });
    if (httpStatus === 404) return expect(answer).toEqual({ kind: 'not_found' });

    const [{ status, message, attestation, eventNonce }] = body.messages;
    if (status !== 'complete') {
      return expect(answer).toEqual({ kind: 'found', complete: [], pending: [{ delayReason: null }] });
    }
    expect(answer).toEqual({ kind: 'found', complete: [{ message, attestation }], pending: [] });
    expect(parseMessage(answer.complete[0].message).nonce).toBe(eventNonce);
  });
});
