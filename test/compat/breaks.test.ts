import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { forwardMigration } from '../../src/infrastructure/postgres/migrations/forward-migration.js';
import { tempFolder } from '../support/database.js';
import { breaksIn } from './breaks.js';
import { frozenReleases } from './releases.js';
import { commandShape } from './surface/commands.js';
import { graphqlBreaks } from './surface/graphql.js';
import { inputShape } from './surface/json-schema.js';
import { metricShapes } from './surface/metrics.js';
import { migrationHashes } from './surface/migrations.js';
import { openApiShape } from './surface/openapi.js';
import { sdkShape } from './surface/sdk.js';

// Each row is a change, and what is said of it: null for one that breaks nothing.

const first = frozenReleases().find(({ version }) => version === '0.1.0');
const expectVerdict = (breaks, words) =>
  expect(breaks).toEqual(words === null ? [] : expect.arrayContaining([expect.stringContaining(words)]));

describe('OpenAPI', () => {
  const whole = first.json('openapi.json');
  const some = Object.entries(whole.paths).filter(([path]) => /^\/(quote|reorgs|relay)/.test(path));
  const excerpt = () => structuredClone({ ...whole, paths: Object.fromEntries(some) });
  const quoteParameters = (paths) => paths['/quote'].get.parameters;
  const limit = (paths) => paths['/reorgs'].get.parameters.find(({ name }) => name === 'limit').schema;
  const speed = (paths) => quoteParameters(paths).find(({ name }) => name === 'speed').schema;
  const extra = { in: 'query', name: 'extra', schema: { type: 'string' } };

  test.each([
    ['a route goes', (paths) => delete paths['/quote'], '/quote is gone'],
    ['an operation is renamed', (paths) => (paths['/quote'].get.operationId = 'quote'), 'was "getQuote"'],
    ['a route needs a token', (paths) => (paths['/quote'].get.security = [{ bearer: [] }]), 'credentials'],
    ['a status goes', (paths) => delete paths['/relay'].post.responses[201], '201 is gone'],
    ['a parameter goes', (paths) => quoteParameters(paths).shift(), 'query sourceDomain is gone'],
    [
      'a parameter is needed',
      (paths) => quoteParameters(paths).push({ ...extra, required: true }),
      'new, and required',
    ],
    ['a limit falls', (paths) => limit(paths).maximum--, 'maximum'],
    ['a default changes', (paths) => (speed(paths).default = 'other'), 'default'],
    ['a choice goes', (paths) => speed(paths).enum.pop(), 'only'],
    ['an input gains a pattern', (_, { RelayRequest }) => (RelayRequest.properties.txHash.pattern = 'x'), 'pattern'],
    ['a field goes', (_, { Transfer }) => delete Transfer.properties.outcome, 'items > .outcome is gone'],
    ['a field changes type', (_, { WaitingFor }) => (WaitingFor.properties.since.type = 'integer'), '.since > type'],
    ['a field may be null', (_, { RelayJob }) => (RelayJob.properties.txHash.nullable = true), 'neverNull'],
    ['a field may be absent', (_, { RelayJob }) => RelayJob.required.pop(), 'alwaysThere'],
    ['a code is renamed', (_, { WaitCode }) => (WaitCode.enum[0] = 'circle'), 'has lost "attestation"'],
    ['a route comes', (paths) => (paths['/new'] = paths['/relay']), null],
    ['an optional parameter comes', (paths) => quoteParameters(paths).push(extra), null],
    ['a parameter becomes optional', (paths) => (quoteParameters(paths)[0].required = false), null],
    ['a limit rises', (paths) => limit(paths).maximum++, null],
    ['a choice comes', (paths) => speed(paths).enum.push('slow'), null],
    ['a field comes', (_, { RelayJob: job }) => (job.properties.required = extra.schema), null],
    ['a field is never null', (_, { RelayJob }) => delete RelayJob.properties.error.nullable, null],
    ['a code comes', (_, { WaitCode }) => WaitCode.enum.push('tide'), null],
  ])('%s', (_name, change, words) => {
    const document = excerpt();
    change(document.paths, document.components.schemas);
    expectVerdict(breaksIn(openApiShape(excerpt()), openApiShape(document)), words);
  });
});

describe('the snapshot', () => {
  const VIEW = 'public.message_view';
  test.each([
    ['a variable goes', ({ variables }) => delete variables.API_PORT, 'API_PORT is gone'],
    ['a file form goes', ({ variables }) => delete variables.ADMIN_TOKEN_FILE, 'ADMIN_TOKEN_FILE is gone'],
    ['a default changes', ({ variables }) => (variables.API_PORT.default = '80'), 'was "3000", and is "80"'],
    ['a variable is needed', ({ variables }) => (variables.OPS_PORT.required = true), 'OPS_PORT > required'],
    ['a view goes', ({ relations }) => delete relations[VIEW], `${VIEW} is gone`],
    ['a column changes type', ({ relations }) => (relations[VIEW].nonce = 'bigint'), 'nonce was "integer"'],
    ['a payload loses a key', ({ channels }) => delete channels.hyperlane_reorg['.depth'], '.depth is gone'],
    ['an event type goes', ({ webhookTypes }) => webhookTypes.pop(), 'has lost "relay.reorged"'],
    ['a variable comes', ({ variables }) => (variables.NEW = { default: null, required: false }), null],
    ['a column comes', ({ relations }) => (relations[VIEW].added = 'text'), null],
    ['an event type comes', ({ webhookTypes }) => webhookTypes.unshift('relay.held'), null],
  ])('%s', (_name, change, words) => {
    const surface = first.json('surface.json');
    change(surface);
    expectVerdict(breaksIn(first.json('surface.json'), surface), words);
  });
});

test.each([
  ['type Query { a(n: Int = 1): Int! }', 'Query.b was removed'],
  ['type Query { a(n: Int = 1): Int, b: Int }', 'changed type from Int! to Int'],
  ['type Query { a(n: Int = 2): Int!, b: Int }', 'changed defaultValue'],
  ['type Query { a(n: Int = 1, m: Int): Int!, b: Int!, c: Int }', null],
])('GraphQL becomes %s', (schema, words) => {
  expectVerdict(graphqlBreaks('type Query { a(n: Int = 1): Int!, b: Int }', schema), words);
});

test.each([
  ['a key goes', {}, '.depth is gone'],
  ['a default changes', { depth: z.string().default('2') }, 'default was "1"'],
  ['a key is needed', { depth: z.string().default('1'), rpc: z.string() }, '.rpc is new, and required'],
  ['a section comes', { depth: z.string().default('1'), lane: z.object({ rpc: z.string() }).optional() }, null],
])('in xrelay.yaml %s', (_name, keys, words) => {
  const shape = (each) => inputShape(z.toJSONSchema(z.record(z.string(), z.object(each)), { io: 'input' }));
  expectVerdict(breaksIn(shape({ depth: z.string().default('1') }), shape(keys)), words);
});

test.each([
  ['a flag is renamed', (command) => (command.options[0].long = '--kind'), '--as is gone'],
  ['a choice goes', (command) => command.options[0].choices(['csv']), 'only'],
  ['a flag is needed', (command) => command.requiredOption('--to <day>'), '--to is new, and required'],
  ['an argument is needed', (command) => command.argument('<day>'), 'arguments > 0 is new, and required'],
  ['a command is renamed', (command) => command.name('accounts'), 'report is gone'],
  ['a flag and an argument come', (command) => command.option('--json').argument('[day]'), null],
])('on the command line %s', (_name, change, words) => {
  const program = new Command();
  const report = program.command('report').addOption(new Option('--as <format>').choices(['csv', 'json']));
  const before = commandShape(program);
  change(report);
  expectVerdict(breaksIn(before, commandShape(program)), words);
});

test.each([
  ['xrelay_jobs', 'xrelay_job', 'xrelay_jobs is gone'],
  ['gauge', 'counter', 'type was "gauge"'],
  ['chain_id', 'chain', 'chain_id is gone'],
  ['failed', 'broken', 'has lost "failed"'],
  ['"1"', '"2",pool="cctp"', null],
])('in a scrape %s becomes %s', (from, to, words) => {
  const scrape = '# TYPE xrelay_jobs gauge\nxrelay_jobs{status="failed",chain_id="1"} 0\n';
  expectVerdict(breaksIn(metricShapes(scrape), metricShapes(scrape.replaceAll(from, to))), words);
});

test.each([
  ['edited', [[1, 'A', 'SELECT 2']], 'A0000000000001 was'],
  ['renumbered', [[2, 'A', 'SELECT 1']], 'A0000000000001 is gone'],
  [
    'followed',
    [
      [1, 'A', 'SELECT 1'],
      [2, 'B', 'SELECT 2'],
    ],
    null,
  ],
])('a released migration is %s', async (_name, migrations, words) => {
  const hashes = (list) => migrationHashes(list.map((each) => forwardMigration(...each)));
  expectVerdict(breaksIn(await hashes([[1, 'A', 'SELECT 1']]), await hashes(migrations)), words);
});

test('the SDK may gain what is optional, and lose nothing', async () => {
  const folder = await tempFolder();
  async function shape(name, source) {
    await writeFile(join(folder, name), source);
    return sdkShape(join(folder, name), ['lib.es5.d.ts']);
  }
  const before = await shape(
    'before.d.ts',
    `export interface Options { to: string; fee?: bigint }
     export type Code = 'a' | 'b';
     export declare function gone(): void;
     export declare function wait(client: Client): void;
     export declare function grown(a: string): void;
     export declare class Client { private hidden; send(options: Options): string; stop(): void }`,
  );
  const after = await shape(
    'after.d.ts',
    `export interface Options { to: number; fee: bigint; memo?: string }
     export type Code = 'a' | 'c';
     export declare function added(a: string): void;
     export declare function wait(client: Client): void;
     export declare function grown(a: string, b?: string): void;
     export declare class Client { send(options: Options, chain: number): number; start(): void }`,
  );
  expect(breaksIn(before, after).sort()).toEqual([
    'Client > .send > 0 > .fee > required was false, and is true',
    'Client > .send > 1 is new, and required',
    'Client > .send > returns was "string", and is "number"',
    'Client > .stop is gone',
    'Code > oneOf has lost "\\"b\\""',
    'Options > .to was "string", and is "number"',
    'gone is gone',
  ]);
});
