import { z } from 'zod';
import { REFUSALS } from '../../../domain/cctp/quote.js';
import { ROUTE_KINDS } from '../../../domain/cctp/transfer.js';
import { ROUTER_VARIANTS } from '../../../domain/cctp/xreserve.js';
import { PARTY_FORM, readParty } from '../../../domain/hex.js';
import { documentedCodes, integerParameter, units } from '../schemas.js';
import { sourceDomainParameter } from './schemas.js';

const INVALID_AMOUNT = "Invalid amount: expected a whole number above zero, in USDC's smallest unit";
export const INVALID_REMOTE = 'Invalid remoteDomain: expected an unsigned 32-bit integer';
const INVALID_DESTINATION = 'Invalid destinationDomain: expected a CCTP domain, such as 6 for Base';

const OTHER_ROUTES = 'give destinationDomain to GET /routes/<name>/quote, with a name from GET /routes';

const speed = z.enum(['fast', 'standard'], 'Invalid speed: expected fast or standard');
const remoteDomain = z
  .uint32(INVALID_REMOTE)
  .meta({ description: "The deposit's destination, as xReserve numbers it", example: 10001 });
const destinationDomain = z.uint32(INVALID_DESTINATION).describe('The CCTP domain on which the USDC is minted');
const routerVariant = z
  .enum(ROUTER_VARIANTS)
  .meta({ id: 'RouterVariant', description: "Decides the layout of the burn's hookData" });
export const routeKind = z.enum(ROUTE_KINDS).meta({ id: 'RouteKind' });

export const partyParameter = (name: string) =>
  z.string(`Invalid ${name}: expected ${PARTY_FORM}`).transform((text, context) => {
    const party = readParty(text.trim());
    if (!party) context.addIssue(`Invalid ${name}: expected ${PARTY_FORM}`);
    return party ?? z.NEVER;
  });

/** Unknown parameters are ignored, but one that names a destination in other words would get another one's quote. */
function refuseOtherDestinations(query: unknown, context: z.RefinementCtx): unknown {
  const key = Object.keys(query ?? {}).find(
    (name) => /^(dest|route|to_?(chain|domain)|chain)/i.test(name) && name !== 'destinationDomain',
  );
  if (key) context.addIssue(`Unknown query parameter ${JSON.stringify(key.slice(0, 40))}: ${OTHER_ROUTES}`);
  return query;
}

/** This comes before the other checks, since a caller who wants another chain has no remoteDomain to give. */
function refuseOtherRoutes(query: unknown, context: z.RefinementCtx): unknown {
  const named = (query as { destinationDomain?: unknown } | null)?.destinationDomain;
  if (typeof named !== 'string' || !/^0*[1-9]\d*$/.test(named)) return refuseOtherDestinations(query, context);
  context.addIssue(
    `Invalid destinationDomain: route default leads to 0 (Ethereum). For another chain, ${OTHER_ROUTES}`,
  );
  return query;
}

const burnFields = {
  sourceDomain: sourceDomainParameter,
  amount: z
    .string(INVALID_AMOUNT)
    .regex(/^0*[1-9]\d{0,76}$/, INVALID_AMOUNT)
    .meta({ description: "To burn, in USDC's smallest unit", example: '100000000' })
    .transform(BigInt),
  remoteDomain: integerParameter(remoteDomain),
  speed: speed.default('standard'),
  destinationDomain: integerParameter(destinationDomain).optional(),
};

export const quoteQuery = z.preprocess(refuseOtherRoutes, z.object(burnFields));

export const routeQuoteQuery = z.preprocess(
  refuseOtherDestinations,
  z.object({
    ...burnFields,
    remoteDomain: burnFields.remoteDomain
      .optional()
      .describe('Required on a route of kind `xreserve`, and unused on others'),
    destinationDomain: burnFields.destinationDomain.describe('Required if the route has several chains'),
    sender: partyParameter('sender').optional().describe("With it, the route's lists are checked"),
    recipient: partyParameter('recipient')
      .optional()
      .describe("With it, the route's lists and USDC's blacklist are checked"),
  }),
);

export const quote = z
  .object({
    sourceDomain: z.int(),
    remoteDomain: z.int(),
    amount: units,
    speed,
    chainId: z.int().describe("The destination's chain"),
    destinationDomain: z.int(),
    router: z.string().describe("The burn's mintRecipient and destinationCaller"),
    routerVariant,
    sourceTokenMessenger: z
      .string()
      .nullable()
      .describe('The contract to burn through; null on a chain that is not EVM'),
    sourceUsdc: z.string().nullable().describe('The token to burn; null where that is not known'),
    minFinalityThreshold: z.int(),
    fees: z.object({
      cctp: units.describe("The most that Circle may take: the burn's maxFee. For a fast burn it has a margin of 10%"),
      cctpExpected: units.describe("Circle's fee at its present rate, rounded up"),
      relay: units.describe('The most that the relayer may take: relayMaxFee in hookData'),
      relayExpected: units.describe(
        "The relayer's fee at the present price of gas. Where it follows gas, `relay` is twice this",
      ),
    }),
    minimumAmount: units,
    amountReceived: units.describe('What arrives. Never less, if the burn takes its maximum fees from this quote'),
    expectedSeconds: z
      .int()
      .nullable()
      .describe(
        "From the burn to `confirmed`; null where no time is published. It is the standard time if Circle's fast allowance cannot cover a fast burn",
      ),
    accepting: z.boolean(),
    reason: documentedCodes('Refusal', REFUSALS).nullable(),
  })
  .meta({ id: 'Quote' });

export const routeQuote = z
  .object({
    route: z.string(),
    kind: routeKind,
    contract: z.string().nullable().describe("The burn's destinationCaller; null for a plain mint, which names none"),
    ...quote.shape,
    remoteDomain: z.int().nullable().describe('Null, like `router` and `routerVariant`, unless the kind is `xreserve`'),
    router: z.string().nullable(),
    routerVariant: routerVariant.nullable(),
  })
  .meta({ id: 'RouteQuote' });

const routeChain = z
  .object({
    name: z.string(),
    chainId: z.int(),
    domain: z.int(),
    transmitter: z.string(),
    usdc: z.string().nullable(),
    gasToken: z.string(),
  })
  .meta({ id: 'RouteChain' });

export const route = z
  .object({
    name: z.string(),
    kind: routeKind,
    contract: z.string().nullable().describe('The wrapper or the router; null for a plain mint'),
    selector: z.string().nullable().describe("Of the wrapper's function, which takes the message and the attestation"),
    chains: z.array(routeChain),
    from: z.array(z.int()).nullable().describe('The source domains that are served; null for all'),
    open: z.boolean().describe("Whether anyone's burn is relayed. The lists of a route that is not open are not shown"),
    minAmount: units,
    delayMs: z.int(),
    ignoreHooks: z.boolean().describe('Whether a plain mint also takes burns whose hookData asks for an action'),
  })
  .meta({ id: 'Route' });
