// Writes the files that are derived from the built service. With --check, fails if a committed one is out of date.
import 'reflect-metadata';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { format, resolveConfig } from 'prettier';
import { KNOWN_CHAINS } from '#dist/domain/cctp/chains.js';
import { SOURCE_DOMAINS } from '#dist/domain/cctp/domains.js';
import { REFUSALS } from '#dist/domain/cctp/quote.js';
import { WAIT_CODES } from '#dist/domain/cctp/wait-codes.js';
import { INTEROP_WAITS, MESSAGE_STATUSES } from '#dist/domain/interop/message.js';
import { CCTP_REQUIRED, SECRETS, VARIABLE_GROUPS } from '#dist/infrastructure/config/variables.js';
import { schemaSdl } from '#dist/interfaces/graphql/schema.js';
import { openApiDocument } from '#dist/interfaces/http/openapi.js';
import { AppModule } from '#dist/modules/application.js';
import { LANES } from '#dist/modules/lanes.js';
import { generateClient, typeScriptFilesIn } from './generate-client.js';
import { configFileKeys, configFileSchema } from './generate-config-schema.js';

const check = process.argv.includes('--check');

async function emit(path, text) {
  const fresh = await format(text, { ...(await resolveConfig(path)), filepath: path });
  if (fresh === (await readFile(path, 'utf8').catch(() => ''))) return;
  if (check) return outOfDate(path);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, fresh);
}

function outOfDate(path) {
  console.error(`${path} is out of date: run npm run build && npm run generate`);
  process.exitCode = 1;
}

/** Makes the folder hold these files and no others. */
async function emitFolder(folder, files) {
  for (const [name, text] of files) await emit(join(folder, name), text);
  for (const name of await typeScriptFilesIn(folder)) {
    if (!files.has(name)) await (check ? outOfDate : rm)(join(folder, name));
  }
}

/** Replaces what stands between `<!-- name -->` and `<!-- /name -->`. */
async function fill(path, sections) {
  let text = await readFile(path, 'utf8');
  for (const [name, content] of Object.entries(sections)) {
    const section = new RegExp(`(<!-- ${name} -->).*(<!-- /${name} -->)`, 's');
    if (!section.test(text)) throw new Error(`${path} has no section "${name}"`);
    text = text.replace(section, (_all, open, close) => `${open}\n\n${content}\n\n${close}`);
  }
  await emit(path, text);
}

const table = (header, rows) =>
  [header, header.map(() => '-'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
const codeTable = (meanings) =>
  table(
    ['Code', 'Meaning'],
    Object.entries(meanings).map(([code, meaning]) => [`\`${code}\``, meaning]),
  );

function variableTables() {
  const row = ([name, schema]) => {
    const fallback = CCTP_REQUIRED.includes(name)
      ? 'required'
      : { prefault: `\`${schema.def.defaultValue}\``, optional: '' }[schema.def.type];
    return [`\`${name}\`${SECRETS.includes(name) ? ' (secret)' : ''}`, fallback, schema.description];
  };
  const title = (group) => (group === 'api' ? 'API' : group[0].toUpperCase() + group.slice(1));
  return Object.entries(VARIABLE_GROUPS)
    .map(
      ([group, shape]) =>
        `## ${title(group)}\n\n${table(['Variable', 'Default', 'Meaning'], Object.entries(shape).map(row))}`,
    )
    .join('\n\n');
}

function chainTable() {
  const mainnets = [...KNOWN_CHAINS.values()].filter(({ isTestnet }) => !isTestnet);
  const row = ({ domain, name, gasToken }) => [name, domain, ...SOURCE_DOMAINS.get(domain).chainIds, gasToken];
  return table(['Chain', 'Domain', 'Chain id', "Testnet's", 'Gas token'], mainnets.map(row));
}

// A preview builds the routes and no provider, so it needs no configuration.
const app = await NestFactory.create(
  AppModule.on({}, { lanes: LANES, admin: true, chains: true }),
  new FastifyAdapter(),
  {
    preview: true,
    logger: false,
  },
);
const document = JSON.stringify(openApiDocument(app), null, 2);
await emit('openapi.json', document);
await emitFolder('sdk/src/generated', await generateClient(JSON.parse(document)));
await emit('schema.graphql', schemaSdl());
await emit('xrelay.schema.json', JSON.stringify(configFileSchema(), null, 2));
await fill('docs/configuration.md', { variables: variableTables() });
await fill('docs/chains.md', { keys: table(['Key', 'Default', 'Meaning'], configFileKeys()) });
await fill('docs/routes.md', { chains: chainTable() });
await fill('docs/interop.md', { statuses: codeTable(MESSAGE_STATUSES), 'wait codes': codeTable(INTEROP_WAITS) });
await fill('docs/api.md', { 'wait codes': codeTable(WAIT_CODES), refusals: codeTable(REFUSALS) });
