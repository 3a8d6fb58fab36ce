import { applyDecorators, BadRequestException, Controller, Get, Param, Query, UseGuards } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiParam, ApiTags } from '@nestjs/swagger';
import type { z } from 'zod';
import { QuoteRelay } from '../../../application/cctp/quote-relay.js';
import { gasTokenOf } from '../../../domain/cctp/chains.js';
import { SPEEDS } from '../../../domain/cctp/domains.js';
import type { Quote } from '../../../domain/cctp/quote.js';
import type { Route } from '../../../domain/cctp/route.js';
import { DEFAULT_ROUTE } from '../../../domain/cctp/transfer.js';
import { checksummed } from '../../../domain/hex.js';
import { ClientName } from '../access.js';
import { ApiError, InvalidRequest } from '../errors.js';
import { pageOf } from '../schemas.js';
import { RouteList, SourceGuard } from './route-list.js';
import { INVALID_REMOTE, quote, quoteQuery, route, routeQuote, routeQuoteQuery } from './route-schemas.js';
import { INVALID_DOMAIN } from './schemas.js';

const AnswersWithQuote = (summary: string, schema: z.ZodType) =>
  applyDecorators(
    ApiOperation({ summary }),
    ApiOkResponse({ description: 'Burn only if `accepting` is true', standardSchema: schema }),
    ApiError(400, 'A field is invalid; the error names it'),
    ApiError(404, 'There is no such route'),
    ApiError(503, "Iris or the destination's node is unavailable; see Retry-After"),
  );

@ApiTags('relay')
@UseGuards(SourceGuard)
@Controller()
export class RoutesController {
  constructor(
    private readonly routes: RouteList,
    private readonly quoteRelay: QuoteRelay,
  ) {}

  @Get('quote')
  @AnswersWithQuote(
    'Before a burn to the default router: its fees, what would arrive and when, and whether to go ahead',
    quote,
  )
  async getQuote(@Query({ schema: quoteQuery }) query: z.infer<typeof quoteQuery>, @ClientName() client?: string) {
    return presentTerms(await this.quote(DEFAULT_ROUTE, query, client));
  }

  @Get('routes')
  @ApiOperation({ summary: 'Which burns are delivered, where, and through what' })
  @ApiOkResponse({ description: 'All of them, in one page', standardSchema: pageOf('RoutePage', route) })
  listRoutes() {
    const { all } = this.routes;
    const firsts = all.filter((found) => all.find(({ name }) => name === found.name) === found);
    return { items: firsts.map((first) => presentRoute(first, all)), nextCursor: null };
  }

  @Get('routes/:name/quote')
  @ApiParam({ name: 'name', type: String, example: 'payouts', description: 'One of those in `GET /routes`' })
  @AnswersWithQuote(
    'Before a burn on a route: its fees, what would arrive and when, and whether to go ahead',
    routeQuote,
  )
  async getRouteQuote(
    @Param('name') name: string,
    @Query({ schema: routeQuoteQuery }) query: z.infer<typeof routeQuoteQuery>,
    @ClientName() client?: string,
  ): Promise<z.infer<typeof routeQuote>> {
    const quoted = await this.quote(name, query, client);
    return { route: name, kind: quoted.route.kind, contract: contractOf(quoted.route), ...presentTerms(quoted) };
  }

  private quote(
    name: string,
    { destinationDomain, remoteDomain, ...query }: z.infer<typeof routeQuoteQuery>,
    client?: string,
  ) {
    const request = { ...query, client: this.routes.clients.find((known) => known.name === client) };
    const found = this.routes.find(name, destinationDomain);
    if (found.domain === request.sourceDomain) {
      throw new InvalidRequest({ message: INVALID_DOMAIN, params: { detail: `${found.chain} is the destination` } });
    }
    if (found.kind !== 'xreserve') return this.quoteRelay.run(found, { ...request, remoteDomain: null });
    if (remoteDomain === undefined) throw new BadRequestException(INVALID_REMOTE);
    return this.quoteRelay.run(found, { ...request, remoteDomain });
  }
}

const contractOf = ({ kind, contract }: Route) => (kind === 'mint' ? null : checksummed(contract));

function presentRoute(first: Route, all: Route[]): z.infer<typeof route> {
  const { name, kind, selector, from, allow, ignoreHooks, policy } = first;
  const chains = all
    .filter((other) => other.name === name)
    .map(({ chain, chainId, domain, transmitter, usdc }) => ({
      ...{ name: chain, chainId, domain, transmitter: checksummed(transmitter) },
      ...{ usdc: usdc && checksummed(usdc), gasToken: gasTokenOf(chainId) },
    }));
  const terms = { open: allow === 'anyone', minAmount: String(policy.minAmount), delayMs: policy.delayMs };
  return { name, kind, contract: contractOf(first), selector, chains, from, ...terms, ignoreHooks };
}

function presentTerms(quoted: Quote): Omit<z.infer<typeof routeQuote>, 'route' | 'kind' | 'contract'> {
  const { route: quotedRoute, source } = quoted;
  return {
    sourceDomain: quoted.sourceDomain,
    remoteDomain: quoted.remoteDomain,
    amount: String(quoted.amount),
    speed: quoted.speed,
    chainId: quotedRoute.chainId,
    destinationDomain: quotedRoute.domain,
    router: quoted.variant && checksummed(quotedRoute.contract),
    routerVariant: quoted.variant,
    sourceTokenMessenger: source && checksummed(source.tokenMessenger),
    sourceUsdc: source?.usdc ? checksummed(source.usdc) : null,
    minFinalityThreshold: SPEEDS[quoted.speed],
    fees: {
      cctp: String(quoted.cctpFee),
      cctpExpected: String(quoted.expectedCctpFee),
      relay: String(quoted.relayFee),
      relayExpected: String(quoted.expectedRelayFee),
    },
    minimumAmount: String(quoted.minAmount),
    amountReceived: String(quoted.amountReceived),
    expectedSeconds: quoted.expectedSeconds,
    accepting: quoted.refusal === null,
    reason: quoted.refusal,
  };
}
