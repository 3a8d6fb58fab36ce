import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { extname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Controller, Get, Inject, NotFoundException, Param, Res, type OnModuleInit } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';

export const CONSOLE_ROUTES = ['/console', '/console/*'];
export const CONSOLE_MANIFEST = Symbol('ConsoleManifest');

/** Served as `/console/lanes.json`, to anyone. */
export interface ConsoleManifest {
  /** Whether `/admin` exists. */
  admin: boolean;
  /** Folders of `console/lanes`, in the order of their tabs. */
  lanes: string[];
}

const FOLDER = fileURLToPath(new URL('../../console', import.meta.url));

const TYPES: Record<string, string | undefined> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
};

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // With no policy allowed, innerHTML and its kin throw.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; '),
  'x-content-type-options': 'nosniff',
  // An explorer must not learn the console's address.
  'referrer-policy': 'no-referrer',
  // Always revalidated, so that an upgrade never mixes old modules with new.
  'cache-control': 'no-cache',
};

@ApiExcludeController()
@Controller('console')
export class ConsoleController implements OnModuleInit {
  /** Read once, so that a request's path is only ever a key and never reaches the file system. */
  private readonly files = new Map<string, { type: string; body: Buffer; etag: string }>();

  constructor(@Inject(CONSOLE_MANIFEST) private readonly manifest: ConsoleManifest) {}

  async onModuleInit(): Promise<void> {
    const add = async (name: string, read: () => Buffer | Promise<Buffer>) => {
      const type = TYPES[extname(name)];
      if (type === undefined) return;
      const body = await read();
      this.files.set(name, { type, body, etag: `"${createHash('sha256').update(body).digest('base64url')}"` });
    };
    // A build without the console must still relay.
    const names = await readdir(FOLDER, { recursive: true }).catch(() => []);
    await Promise.all(names.map((name) => add(name.replaceAll(sep, '/'), () => readFile(join(FOLDER, name)))));
    await add('lanes.json', () => Buffer.from(JSON.stringify(this.manifest)));
  }

  @Get()
  getPage(@Res() reply: FastifyReply): void {
    this.send('index.html', reply);
  }

  @Get('*')
  getAsset(@Param('*') name: string, @Res() reply: FastifyReply): void {
    // The page's URLs are relative, so that it works under a proxy's prefix, and need it to be at `console`.
    if (name === '' || name === 'index.html') void reply.redirect('../console', 302);
    else this.send(name, reply);
  }

  private send(name: string, reply: FastifyReply): void {
    const file = this.files.get(name);
    if (!file) throw new NotFoundException('No such file in the console');
    void reply.headers({ ...HEADERS, etag: file.etag });
    if (reply.request.headers['if-none-match'] === file.etag) void reply.status(304).send();
    else void reply.type(file.type).send(file.body);
  }
}
