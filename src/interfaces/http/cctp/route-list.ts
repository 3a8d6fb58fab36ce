import {
  BadRequestException,
  type CanActivate,
  type ExecutionContext,
  Injectable,
  NotFoundException,
} from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { ETHEREUM_DOMAIN } from '../../../domain/cctp/chains.js';
import type { Client } from '../../../domain/cctp/client.js';
import { type Route, takesBurnsFromEthereum } from '../../../domain/cctp/route.js';
import { InvalidRequest } from '../errors.js';
import { INVALID_DOMAIN } from './schemas.js';

/** The routes that this replica serves, each once for every chain, as the controllers look them up. */
export class RouteList {
  constructor(
    readonly all: Route[],
    readonly clients: Client[],
  ) {}

  /** Picks a route's chain. A request that names a destination gets that one or a refusal, and never another. */
  find(name: string, destinationDomain: number | undefined): Route {
    const named = this.all.filter((route) => route.name === name);
    const [first] = named;
    if (!first) throw new NotFoundException(`There is no route ${JSON.stringify(name.slice(0, 64))}: see GET /routes`);
    const served = named.map(({ domain, chain }) => `${domain} (${chain})`).join(', ');
    if (destinationDomain === undefined && named.length === 1) return first;
    const route = named.find(({ domain }) => domain === destinationDomain);
    if (route) return route;
    throw new BadRequestException(`Invalid destinationDomain: route ${name} leads to ${served}`);
  }
}

/** Refuses Ethereum as a source while every route leads there. It is a guard, so that this error comes before others. */
@Injectable()
export class SourceGuard implements CanActivate {
  constructor(private readonly routes: RouteList) {}

  canActivate(context: ExecutionContext): boolean {
    const { body, query } = context
      .switchToHttp()
      .getRequest<FastifyRequest<{ Body?: Fields | null; Querystring: Fields }>>();
    const namesEthereum = body?.sourceDomain === ETHEREUM_DOMAIN || /^0+$/.test(String(query.sourceDomain));
    if (!namesEthereum || takesBurnsFromEthereum(this.routes.all)) return true;
    const detail = 'Ethereum is the destination: give the domain of the chain that burnt the USDC';
    throw new InvalidRequest({ message: INVALID_DOMAIN, params: { detail } });
  }
}

type Fields = Record<string, unknown>;
