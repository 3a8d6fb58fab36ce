import { applyDecorators, type INestApplication } from '@nestjs/common';
import { ApiExtension, DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { z } from 'zod';
import { VERSION } from '../version.js';
import { CLIENT_KEY, MONITORING } from './access.js';
import { MAX_BODY_BYTES } from './errors.js';
import { withPortableSchemas } from './portable-schemas.js';

type Operation = NonNullable<OpenAPIObject['paths'][string]['get']>;

const METHODS = ['get', 'post', 'put', 'patch', 'delete'] as const;
const SCHEMAS = '#/components/schemas/';

export function openApiDocument(app: INestApplication): OpenAPIObject {
  const header = new DocumentBuilder()
    .setTitle('xrelay')
    .setDescription(
      'Relays CCTP transfers to wallets, wrappers and XReserveRouters on any EVM chain, and says where each one is.',
    )
    .setVersion(VERSION)
    .setLicense('MIT', 'https://opensource.org/license/mit')
    .addServer('/', 'The service that serves this document')
    .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: 'ADMIN_TOKEN' })
    .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: "A client's key" }, CLIENT_KEY)
    .build();
  // A handler's name is its operation id, and so a function's name in every generated client.
  const document = SwaggerModule.createDocument(app, header, { operationIdFactory: (_controller, handler) => handler });
  hoistCallbackSchemas(document);
  for (const [path, item] of Object.entries(document.paths)) {
    for (const method of METHODS) if (item[method]) complete(item[method], method, path);
  }
  return withPortableSchemas(document);
}

/** Keeps the paths that `isServed` accepts, and the schemas that those lead to. */
export function narrowed(document: OpenAPIObject, isServed: (path: string) => boolean): OpenAPIObject {
  const paths = Object.fromEntries(Object.entries(document.paths).filter(([path]) => isServed(path)));
  const { schemas = {}, securitySchemes = {} } = document.components ?? {};
  const namesIn = (part: unknown) => JSON.stringify(part).match(/(?<="#\/components\/schemas\/)[^"]+/g) ?? [];
  const used = new Set(namesIn(paths));
  // A set's iterator also visits what is added on the way, so this follows references to any depth.
  for (const name of used) for (const inner of namesIn(schemas[name])) used.add(inner);
  const security = Object.values(paths).flatMap((item) => METHODS.flatMap((method) => item[method]?.security ?? []));
  const components = {
    schemas: Object.fromEntries(Object.entries(schemas).filter(([name]) => used.has(name))),
    securitySchemes: Object.fromEntries(
      Object.entries(securitySchemes).filter(([name]) => security.some((choice) => name in choice)),
    ),
  };
  return { ...document, paths, components };
}

/** The server gives these answers before or around any handler, so no controller has to declare them. */
const COMMON_ERRORS = {
  401: "Clients are configured, and the bearer token is neither a client's key nor the admin token",
  429: 'Too many requests, or too many wrong tokens; see Retry-After',
  500: 'Internal server error',
};
const PATH_ERRORS = { 400: 'The URL is malformed' };
const BODY_ERRORS = {
  400: 'The body is not JSON',
  413: `The body is over ${MAX_BODY_BYTES / 1024} KB`,
  415: 'The content type is not application/json',
};

/** Adds what holds for every operation. What its controller declares comes first. */
function complete(operation: Operation, method: string, path: string): void {
  operation.security ??= [];
  const errors = {
    ...(!MONITORING.includes(path) && COMMON_ERRORS),
    ...(path.includes('{') && PATH_ERRORS),
    ...(method !== 'get' && BODY_ERRORS),
  };
  const content = { 'application/json': { schema: { $ref: `${SCHEMAS}ErrorBody` } } };
  for (const [status, description] of Object.entries(errors)) operation.responses[status] ??= { description, content };
  // Swagger's page fills in every example, and a filter that nobody chose would hide results.
  for (const parameter of operation.parameters ?? []) {
    if ('$ref' in parameter || parameter.required) continue;
    for (const holder of [parameter, parameter.schema ?? {}]) Reflect.deleteProperty(holder, 'example');
  }
}

const CALLBACK_SCHEMAS = 'x-callback-schemas';
/** A callback's key must be a URL or come from the request, but a webhook's URL is in the configuration. */
const WEBHOOK_URL = 'https://backend.example/webhook';
const WEBHOOK_HEADERS = Object.entries({
  'webhook-id': "The event's id, which stays the same across retries",
  'webhook-timestamp': 'When this try was sent, in seconds since 1970',
  'webhook-signature': 'One Standard Webhooks signature for each secret, separated by spaces',
}).map(([name, description]) => ({ name, in: 'header', required: true, description, schema: { type: 'string' } }));

/** Describes the webhook that an operation leads to. Swagger knows no zod schema there, so it is converted here. */
export function ApiWebhook(name: string, description: string, body: z.ZodType) {
  const converted = z.toJSONSchema(z.object({ body }), { target: 'openapi-3.0' });
  const { properties, definitions } = JSON.parse(JSON.stringify(converted).replaceAll('#/definitions/', SCHEMAS)) as {
    properties: { body: object };
    definitions: object;
  };
  const requestBody = { required: true, content: { 'application/json': { schema: properties.body } } };
  const post = {
    summary: description,
    description: 'It is sent to the URL that is configured for the webhook.',
    security: [],
    parameters: WEBHOOK_HEADERS,
    requestBody,
    responses: {
      '2XX': { description: 'The event is taken' },
      '4XX': { description: 'The delivery has failed, as with any other status' },
    },
  };
  return applyDecorators(
    ApiExtension(CALLBACK_SCHEMAS, { schemas: definitions, callbacks: { [name]: { [WEBHOOK_URL]: { post } } } }),
  );
}

/** Moves what `ApiWebhook` left on an operation to where OpenAPI has it. */
function hoistCallbackSchemas({ paths, components = {} }: OpenAPIObject): void {
  for (const operation of Object.values(paths).flatMap(({ get, post }) => [get, post])) {
    const extension =
      operation && (Reflect.get(operation, CALLBACK_SCHEMAS) as { schemas: object; callbacks: object } | undefined);
    if (!extension) continue;
    Object.assign(operation, { callbacks: extension.callbacks, [CALLBACK_SCHEMAS]: undefined });
    components.schemas = { ...components.schemas, ...extension.schemas, ...components.schemas };
  }
}
