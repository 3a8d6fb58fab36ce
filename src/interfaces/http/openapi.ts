import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import { VERSION } from '../version.js';

export function openApiDocument(app: INestApplication): OpenAPIObject {
  const header = new DocumentBuilder()
    .setTitle('xrelay')
    .setDescription('Relays CCTP transfers to the XReserveRouter on Ethereum, and says where each one is.')
    .setVersion(VERSION)
    .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: 'ADMIN_TOKEN' })
    .build();
  // A handler's name is its operation id, and so a function's name in every generated client.
  const document = SwaggerModule.createDocument(app, header, { operationIdFactory: (_controller, handler) => handler });
  // zod closes every object, and a client that enforced that would break when a later release adds a field.
  const open = (key: string, value: unknown) => (key === 'additionalProperties' && value === false ? undefined : value);
  return JSON.parse(JSON.stringify(document, open)) as OpenAPIObject;
}
