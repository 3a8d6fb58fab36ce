// JSON Schema as trees for `breaksIn`. A field's name follows a dot, so that it cannot be taken for a rule's.

const BOUNDS = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'pattern',
];

/** A choice of null says what `nullable` says, so the two spellings get one shape. */
function asNullable(schema) {
  const { anyOf = [], ...own } = schema;
  const others = anyOf.filter((choice) => !(choice.enum?.length === 1 && choice.enum[0] === null));
  if (others.length === anyOf.length) return schema;
  return { ...own, nullable: true, [others.length === 1 ? 'allOf' : 'anyOf']: others };
}

function flatten(schema, document) {
  const { $ref, allOf = [], ...own } = asNullable(schema);
  const target = $ref
    ?.split('/')
    .slice(1)
    .reduce((node, key) => node[key], document);
  return Object.assign({}, ...[target ?? [], allOf].flat().map((part) => flatten(part, document)), own);
}

function shapeOf(given, document, factsOf, isRequired) {
  const schema = flatten(given, document);
  const { properties = {}, required = [], items, additionalProperties: values, anyOf, oneOf } = schema;
  const inner = (part, isPartRequired) => shapeOf(part, document, factsOf, isPartRequired);
  const fields = Object.entries(properties).map(([name, part]) => [`.${name}`, inner(part, required.includes(name))]);
  return {
    ...factsOf(schema, isRequired),
    ...Object.fromEntries(fields),
    items: items && inner(items),
    values: typeof values === 'object' ? inner(values) : undefined,
    variants: (anyOf ?? oneOf) && { ...(anyOf ?? oneOf).map((part) => inner(part)) },
  };
}

/** What a caller may send: it may come to take more, and never less. */
export function inputShape(schema, document, isRequired) {
  const factsOf = ({ type, nullable, default: fallback, enum: only, ...limits }, required) => {
    const types = [type ?? [], nullable ? 'null' : []].flat();
    return {
      types,
      required,
      default: fallback,
      only,
      ...Object.fromEntries(BOUNDS.map((name) => [name, limits[name]])),
    };
  };
  return shapeOf(schema, document, factsOf, isRequired);
}

/** What a caller may rely on. An enumeration may gain values. */
export function outputShape(schema, document) {
  const factsOf = ({ type, format, nullable, enum: codes, anyOf, oneOf }, isRequired) => ({
    type,
    format,
    codes: codes?.filter((code) => code !== null),
    variantCount: (anyOf ?? oneOf)?.length,
    alwaysThere: isRequired || undefined,
    neverNull: !nullable || undefined,
  });
  return shapeOf(schema, document, factsOf);
}
