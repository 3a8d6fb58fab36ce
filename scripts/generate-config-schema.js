import { z } from 'zod';
import { configFile } from '#dist/infrastructure/config/file-schema.js';

/** For editors. They see YAML's numbers and booleans where the service reads text, and any value may be a ${VAR}. */
export function configFileSchema() {
  const override = ({ jsonSchema, path }) => {
    if (jsonSchema.type === 'string' && path.at(-1) !== 'propertyNames')
      jsonSchema.type = ['string', 'number', 'boolean'];
  };
  return { title: 'xrelay.yaml', ...z.toJSONSchema(configFile, { io: 'input', target: 'draft-7', override }) };
}
