import { CCTP_REQUIRED, SECRETS, variables } from '#dist/infrastructure/config/variables.js';
import { configFileSchema } from '../../../scripts/generate-config-schema.js';
import { inputShape } from './json-schema.js';

export function variableShapes() {
  const entries = Object.entries(variables.shape).map(([name, schema]) => {
    const fallback = schema.def.type === 'prefault' ? schema.def.defaultValue : null;
    const required = CCTP_REQUIRED.includes(name) || !schema.safeParse(undefined).success;
    return [name, { default: fallback, required }];
  });
  return Object.fromEntries([...entries, ...SECRETS.map((name) => [`${name}_FILE`, {}])]);
}

export const configFileShape = () => inputShape(configFileSchema());
