import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { extname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Controller, Get, NotFoundException, type OnModuleInit, Param, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';

export const CONSOLE_ROUTES = ['/console', '/console/*'];

/** The console learns its tabs from this manifest, which anyone can read at `/console/lanes.json`. */
export abstract class ConsoleManifest {
  /** The `/admin` routes exist only when an ADMIN_TOKEN is set. */
  abstract admin: boolean;
  /** Each name is a folder of `console/lanes`, and their order is the order of the tabs. */
  abstract lanes: string[];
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
    // No Trusted Types policy is allowed, so the browser refuses innerHTML and every other way to inject markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; '),
  'x-content-type-options': 'nosniff',
  // A block explorer that the console links to must not learn the console's address.
  'referrer-policy': 'no-referrer',
  // The browser revalidates every file, so that an upgrade never mixes old modules with new.
  'cache-control': 'no-cache',
};

@ApiExcludeController()
@Controller('console')
export class ConsoleController implements OnModuleInit {
  /** The files are read once at the start, so that a request's path never reaches the file system. */
  private readonly files = new Map<string, { type: string; body: Buffer; etag: string }>();

  constructor(private readonly manifest: ConsoleManifest) {}

  async onModuleInit(): Promise<void> {
    const add = async (name: string, read: () => Buffer | Promise<Buffer>) => {
      const type = TYPES[extname(name)];
      if (type === undefined) return;
      const body = await read();
      this.files.set(name, { type, body, etag: `"${createHash('sha256').update(body).digest('base64url')}"` });
    };
    // A missing console folder is ignored, because a build without the console must still relay.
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
    // The page's URLs are relative, to work under a proxy's prefix, and they resolve only from `/console` itself.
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
