import { z } from 'zod';
import { visible } from '../../domain/text.js';
import { ConfigError } from './config-error.js';
import { readValue, type Environment } from './environment.js';
import { CCTP_REQUIRED, SECRETS, VARIABLE_GROUPS, variables, type VariableName, type Variables } from './variables.js';

type Texts = Partial<Record<VariableName, string>>;

const missing = (name: string): string => `Missing required env var: ${name}`;

/** The CCTP lane's own variables are required if it is needed, or if either of its addresses is set. */
export const readVariables = (environment: Environment, needsCctp: boolean): Variables =>
  read(variables, environment, (texts) => [
    ...(needsCctp || (texts.ROUTER_ADDRESS ?? texts.TRANSMITTER_ADDRESS) ? unmetCctpNeeds(texts) : []),
    ...unmetNeeds(texts, environment),
  ]);

/** For the commands that need only the database, and so no key. */
export const readStorageVariables = (environment: Environment) =>
  read(z.object(VARIABLE_GROUPS.storage), environment, unmetStorageNeeds);

function read<Schema extends z.ZodObject>(
  schema: Schema,
  environment: Environment,
  needs: typeof unmetNeeds,
): z.output<Schema> {
  const problems: string[] = [];
  const texts: Texts = {};
  const unreadable = new Set<string>();
  for (const name of Object.keys(schema.shape) as VariableName[]) {
    try {
      texts[name] = readValue(environment, name, SECRETS.includes(name));
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      problems.push(...error.problems);
      unreadable.add(missing(name));
    }
  }

  const parsed = schema.safeParse(texts);
  for (const { path, message } of parsed.error?.issues ?? []) {
    const name = path[0] as VariableName;
    const text = texts[name];
    problems.push(text === undefined ? missing(name) : `${name}: ${message}${quoted(name, text)}`);
  }
  problems.push(...needs(texts, environment));
  if (!parsed.success || problems.length > 0)
    throw new ConfigError(problems.filter((problem) => !unreadable.has(problem)));
  return parsed.data;
}

/** Nor is a value shown that could be a key or a URL in the wrong variable. */
function quoted(name: VariableName, text: string): string {
  return SECRETS.includes(name) || text.length > 48 || text.includes('/') ? '' : `, got "${visible(text)}"`;
}

function unmetCctpNeeds(texts: Texts): string[] {
  const key = texts.RELAYER_PRIVATE_KEY ?? texts.RELAYER_KEYSTORE ?? texts.RELAYER_KMS_KEY_ID;
  return [...CCTP_REQUIRED.filter((name) => !texts[name]), ...(key ? [] : ['RELAYER_PRIVATE_KEY'])].map(missing);
}

function unmetNeeds(texts: Texts, environment: Environment): string[] {
  const problems: string[] = [];
  if (texts.RELAYER_KEYSTORE && !texts.RELAYER_KEYSTORE_PASSWORD) problems.push(missing('RELAYER_KEYSTORE_PASSWORD'));
  if (texts.WEBHOOK_URL && !texts.WEBHOOK_SECRET) problems.push(missing('WEBHOOK_SECRET'));
  if (texts.OPS_PORT && Number(texts.OPS_PORT) === Number(texts.API_PORT ?? 3000))
    problems.push('OPS_PORT: expected another port than API_PORT');
  return [...problems, ...unmetStorageNeeds(texts, environment)];
}

/** A private cluster would be lost with the container. */
function unmetStorageNeeds(texts: Texts, environment: Environment): string[] {
  return environment.XRELAY_IN_CONTAINER && !texts.DATABASE_URL ? [missing('DATABASE_URL')] : [];
}
