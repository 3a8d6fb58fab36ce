import { Controller, Get, Query } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { QuoteRelay } from '../../../application/cctp/quote-relay.js';
import { ROUTER_VARIANTS } from '../../../domain/cctp/forward-params.js';
import { REFUSALS, SPEEDS, type QuoteRequest } from '../../../domain/cctp/quote.js';
import { checksummed } from '../../../domain/hex.js';
import { ApiError } from '../errors.js';
import { documentedCodes, integerParameter, units } from '../schemas.js';
import { sourceDomainParameter } from './schemas.js';

const INVALID_AMOUNT = "Invalid amount: expected a whole number above zero, in USDC's smallest unit";
const INVALID_REMOTE = 'Invalid remoteDomain: expected an unsigned 32-bit integer';

const speed = z.enum(['fast', 'standard'], 'Invalid speed: expected fast or standard');

const quoteQuery = z.object({
  sourceDomain: sourceDomainParameter,
  amount: z
    .string(INVALID_AMOUNT)
    .regex(/^0*[1-9]\d{0,76}$/, INVALID_AMOUNT)
    .describe("To burn, in USDC's smallest unit")
    .transform(BigInt),
  remoteDomain: integerParameter(
    z.uint32(INVALID_REMOTE).describe("The deposit's destination, as xReserve numbers it"),
  ),
  speed: speed.default('standard'),
});

const quote = z
  .object({
    sourceDomain: z.int(),
    remoteDomain: z.int(),
    amount: units,
    speed,
    chainId: z.int().describe("The router's chain"),
    router: z.string().describe("The burn's mintRecipient and destinationCaller"),
    routerVariant: z
      .enum(ROUTER_VARIANTS)
      .meta({ id: 'RouterVariant', description: "Decides the layout of the burn's hookData" }),
    sourceTokenMessenger: z
      .string()
      .nullable()
      .describe('The contract to burn through; null on a chain that is not EVM'),
    minFinalityThreshold: z.int(),
    fees: z.object({
      cctp: units.describe("Circle's fee, rounded up: the burn's maxFee"),
      relay: units.describe("The relayer's fee: relayMaxFee in hookData"),
    }),
    minimumAmount: units,
    amountReceived: units.describe(
      'What reaches xReserve. Never less, if the burn takes its maximum fees from this quote',
    ),
    expectedSeconds: z.int().nullable().describe('From the burn to `confirmed`; null where no time is published'),
    accepting: z.boolean(),
    reason: documentedCodes('Refusal', REFUSALS).nullable(),
  })
  .meta({ id: 'Quote' });

@ApiTags('relay')
@Controller('quote')
export class QuoteController {
  constructor(private readonly quoteRelay: QuoteRelay) {}

  @Get()
  @ApiOperation({ summary: 'Before a burn: its fees, what would arrive and when, and whether to go ahead' })
  @ApiResponse({ status: 200, description: 'Burn only if `accepting` is true', standardSchema: quote })
  @ApiError(400, 'A field is invalid; the error names it')
  @ApiError(503, 'Iris or the Ethereum node is unavailable; see Retry-After')
  async getQuote(@Query({ schema: quoteQuery }) request: QuoteRequest): Promise<z.infer<typeof quote>> {
    const quoted = await this.quoteRelay.run(request);
    return {
      sourceDomain: quoted.sourceDomain,
      remoteDomain: quoted.remoteDomain,
      amount: String(quoted.amount),
      speed: quoted.speed,
      chainId: quoted.chainId,
      router: checksummed(quoted.router),
      routerVariant: quoted.variant,
      sourceTokenMessenger: quoted.sourceTokenMessenger && checksummed(quoted.sourceTokenMessenger),
      minFinalityThreshold: SPEEDS[quoted.speed],
      fees: { cctp: String(quoted.cctpFee), relay: String(quoted.relayFee) },
      minimumAmount: String(quoted.minAmount),
      amountReceived: String(quoted.amountReceived),
      expectedSeconds: quoted.expectedSeconds,
      accepting: quoted.refusal === null,
      reason: quoted.refusal,
    };
  }
}
