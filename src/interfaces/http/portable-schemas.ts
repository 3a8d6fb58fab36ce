import type { OpenAPIObject } from '@nestjs/swagger';

/** These are the keywords that are read here. A schema keeps all its others. */
interface Schema {
  type?: unknown;
  format?: string;
  minimum?: number;
  maximum?: number;
  nullable?: unknown;
  enum?: unknown[];
  allOf?: object[];
  anyOf?: object[];
  oneOf?: object[];
  required?: unknown;
  properties?: object;
  additionalProperties?: unknown;
}

const INT32_LIMIT = 2 ** 31;
/** OpenAPI 3.0 has no type `null`, so this is its way to say "null and nothing else". */
const ONLY_NULL = { type: 'object', nullable: true, enum: [null] };

/** zod closes every object, and a client that enforced that would break when a later release adds a field. */
const open = (schema: Schema): Schema =>
  schema.additionalProperties === false ? { ...schema, additionalProperties: undefined } : schema;

/** Without a format, generators for Java, Go or C# may choose 32 bits, which a chain id or a block number can pass. */
function withFormat(schema: Schema): Schema {
  const { type, minimum = -Infinity, maximum = Infinity } = schema;
  if (type === 'number') return { format: 'double', ...schema };
  if (type !== 'integer') return schema;
  return { format: minimum >= -INT32_LIMIT && maximum < INT32_LIMIT ? 'int32' : 'int64', ...schema };
}

/** `nullable` widens only the `type` beside it. An enum must list null too, and a reference or a union needs a choice. */
function withNull(schema: Schema): Schema {
  const { nullable, allOf, anyOf, oneOf, ...rest } = schema;
  if (nullable !== true) return schema;
  if (schema.type !== undefined)
    return schema.enum ? { ...schema, enum: [...new Set([...schema.enum, null])] } : schema;
  const choices = anyOf ?? oneOf ?? (allOf && allOf.length > 1 ? [{ allOf }] : allOf);
  return choices ? { ...rest, anyOf: [...choices, ONLY_NULL] } : rest;
}

/** zod requires each key of a record over an enum, but declares none of them. */
function withRecordKeys(schema: Schema): Schema {
  const { required, properties, additionalProperties: value } = schema;
  if (properties || !Array.isArray(required) || typeof value !== 'object') return schema;
  return { ...schema, properties: Object.fromEntries(required.map((key) => [String(key), value])) };
}

/** Rewrites what zod makes of each schema into a form that validators and generators all read in the same way. */
export function withPortableSchemas(document: OpenAPIObject): OpenAPIObject {
  const rewrite = (_key: string, value: unknown) =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? withRecordKeys(withNull(withFormat(open(value))))
      : value;
  return JSON.parse(JSON.stringify(JSON.parse(JSON.stringify(document), rewrite))) as OpenAPIObject;
}
