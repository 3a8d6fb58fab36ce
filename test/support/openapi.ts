import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';

export const DOCUMENT = JSON.parse(readFileSync(new URL('../../openapi.json', import.meta.url), 'utf8'));

export const operationsOf = ({ paths }) =>
  Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })),
  );

/** The document leaves objects open for later releases. They are closed here, so that an undocumented field is found. */
const forAjv = (schema) =>
  JSON.parse(JSON.stringify(schema), (key, value) => {
    if (key === '$ref') return value.split('/').at(-1);
    return value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value;
  });

const ajv = addFormats(new Ajv({ strict: true, keywords: ['example'], inlineRefs: false, code: { optimize: false } }));
for (const [name, schema] of Object.entries(DOCUMENT.components.schemas)) ajv.addSchema(forAjv(schema), name);

const validators = new Map();

/** Compiles a schema of the document when it is first needed. */
export function validatorOf(schema) {
  const text = JSON.stringify(schema);
  if (!validators.has(text)) validators.set(text, ajv.compile(forAjv(schema)));
  return validators.get(text);
}

export function expectToFit(schema, value, what) {
  const fits = validatorOf(schema);
  if (fits(value)) return;
  const faults = fits.errors.map(({ instancePath, message, params }) => [
    instancePath,
    message,
    JSON.stringify(params),
  ]);
  throw new Error(`${what} does not fit openapi.json: ${faults.flat().join(' ')} in ${JSON.stringify(value)}`);
}

const OPERATIONS = operationsOf(DOCUMENT).map((operation) => ({
  ...operation,
  pattern: new RegExp(`^${operation.path.replaceAll(/\{\w+\}/g, '[^/]+')}$`),
}));

/** These answers come from no operation: Node refused the request, or the route is off or on the other port. */
const isUnrouted = (status, body) =>
  status === 408 || status === 431 || (status === 404 && /^Cannot [A-Z]+ /.test(body.error));

/** Throws unless the document has this status for the operation, with a schema that the body fits. */
export function expectDocumented(method, path, status, body) {
  const operation = OPERATIONS.find((known) => known.method === method.toUpperCase() && known.pattern.test(path));
  if (!operation) return;
  const what = `The ${status} of ${operation.method} ${operation.path}`;
  const schema = isUnrouted(status, body)
    ? DOCUMENT.components.schemas.ErrorBody
    : operation.responses[status]?.content?.['application/json']?.schema;
  if (!schema) throw new Error(`${what} is not in openapi.json: ${JSON.stringify(body)}`);
  expectToFit(schema, body, what);
}
