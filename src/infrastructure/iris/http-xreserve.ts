import { z } from 'zod';
import type { XReserveApi } from '../../application/cctp/ports.js';
import type { Hex } from '../../domain/hex.js';
import { type HttpReply, parseJson } from '../http-client.js';
import { CircleClient, failureOf, isHtml, isSuccess, noAnswer, someBytes } from './circle-client.js';

const entry = z.object({ payload: someBytes, messageHash: someBytes, attestation: someBytes });
const attestationsBody = z.object({ attestations: z.array(entry.nullable().catch(null)).nullish() });

/** Circle's API for xReserve. It fails in the same ways as Iris, and so shares its client. */
export class HttpXReserveApi extends CircleClient implements XReserveApi {
  attestations(txHash: Hex) {
    return this.ask('GET', '/v1/attestations', readAttestations, { txHash });
  }
}

function readAttestations(reply: HttpReply): Awaited<ReturnType<XReserveApi['attestations']>> {
  // Circle does not say whether a deposit that it has yet to attest gets a 404 or an empty list.
  if (reply.status === 404 && !isHtml(reply)) return { kind: 'found', attestations: [] };
  if (!isSuccess(reply)) return failureOf(reply);
  const body = attestationsBody.safeParse(parseJson(reply.body)).data;
  if (!body) return noAnswer('the reply is not a JSON list of attestations');
  return { kind: 'found', attestations: body.attestations?.flatMap((found) => found ?? []) ?? [] };
}
