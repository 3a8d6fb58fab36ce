import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import { VERSION } from '../version.js';

export function openApiDocument(app: INestApplication): OpenAPIObject {
  const header = new DocumentBuilder()
    .setTitle('xrelay')
    .setDescription('Relays CCTP transfers to the XReserveRouter on Ethereum, and says where each one is.')
    .setVersion(VERSION)
    .build();
  // A handler's name is its operation id, and so a function's name in every generated client.
  return SwaggerModule.createDocument(app, header, { operationIdFactory: (_controller, handler) => handler });
}
