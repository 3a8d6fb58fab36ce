import { z } from 'zod';
import { configFileWith } from '#dist/infrastructure/config/file-schema.js';
import { LANE_KEYS } from '#dist/modules/lanes.js';

/** For editors. They see YAML's numbers and booleans where the service reads text, and any value may be a ${VAR}. */
export function configFileSchema() {
  const override = ({ zodSchema, jsonSchema, path }) => {
    // Zod takes any preprocessed key, such as `rpc`, for an optional one.
    const required = Object.entries(zodSchema.shape ?? {}).filter(([, value]) => !value.safeParse(undefined).success);
    if (required.length > 0) jsonSchema.required = required.map(([key]) => key);
    if (jsonSchema.type === 'string' && path.at(-1) !== 'propertyNames')
      jsonSchema.type = ['string', 'number', 'boolean'];
  };
  return {
    title: 'xrelay.yaml',
    ...z.toJSONSchema(configFileWith(LANE_KEYS), { io: 'input', target: 'draft-7', override }),
  };
}

/** A row for every key: its path, its default and its meaning. */
export function configFileKeys(schema = configFileSchema(), path = []) {
  const { properties = {}, required = [], additionalProperties, items } = schema;
  if (items) return configFileKeys(items, [...path.slice(0, -1), `${path.at(-1)}[]`]);
  if (additionalProperties) return configFileKeys(additionalProperties, [...path, '<name>']);
  return Object.entries(properties).flatMap(([key, inner]) => {
    const given = typeof inner.default === 'string' ? `\`${inner.default}\`` : '';
    const row = [`\`${[...path, key].join('.')}\``, required.includes(key) ? 'required' : given, inner.description];
    return [row, ...configFileKeys(inner, [...path, key])];
  });
}
