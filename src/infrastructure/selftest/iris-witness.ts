import type { BurnId, IrisWitness } from '../../application/cctp/selftest/ports.js';
import { feesSurprises, messagesSurprises } from '../../domain/cctp/selftest/iris-surprises.js';
import { type HttpReply, parseJson } from '../http-client.js';
import { CircleClient } from '../iris/circle-client.js';
import { readFees, readMessages } from '../iris/http-iris.js';
import { TIMEOUT_MS } from './witnessed-chain.js';

/** Reads Iris's replies as the service does, and also tells of everything in them that the service would pass over. */
export class HttpIrisWitness extends CircleClient implements IrisWitness {
  constructor(
    url: string,
    private readonly onSurprise: (text: string) => void,
  ) {
    super(url, TIMEOUT_MS);
  }

  fees(sourceDomain: number, destinationDomain: number) {
    const path = `/v2/burn/USDC/fees/${sourceDomain}/${destinationDomain}`;
    return this.ask('GET', path, (reply) => readFees(this.noted(reply, feesSurprises)));
  }

  messages({ sourceDomain, txHash }: BurnId) {
    const read = (reply: HttpReply) => readMessages(this.noted(reply, messagesSurprises));
    return this.ask('GET', `/v2/messages/${sourceDomain}`, read, { transactionHash: txHash });
  }

  private noted(reply: HttpReply, surprisesIn: (status: number, body: unknown) => string[]): HttpReply {
    for (const text of surprisesIn(reply.status, parseJson(reply.body) ?? reply.body)) this.onSurprise(text);
    return reply;
  }
}
