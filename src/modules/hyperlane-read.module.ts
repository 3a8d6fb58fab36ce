import { Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { IndexReader } from '../application/hyperlane/index-reader.js';
import { PgIndexReader } from '../infrastructure/postgres/hyperlane/pg-index-reader.js';
import { HyperlaneMessagesController } from '../interfaces/http/hyperlane/messages.controller.js';
import { Platform } from './platform.js';

@Module({
  controllers: [HyperlaneMessagesController],
  providers: [
    { provide: IndexReader, inject: [Platform], useFactory: ({ database }: Platform) => new PgIndexReader(database) },
  ],
})
export class HyperlaneReadModule implements OnModuleInit {
  constructor(
    private readonly platform: Platform,
    private readonly reader: IndexReader,
    private readonly http: HttpAdapterHost,
  ) {}

  async onModuleInit(): Promise<void> {
    // Imported here, so that a service without the lane never loads mercurius.
    const { serveGraphql } = await import('../interfaces/graphql/route.js');
    await serveGraphql(this.http.httpAdapter.getInstance<FastifyInstance>(), this.reader, this.platform.log);
  }
}
