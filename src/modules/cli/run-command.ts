import { messageOf } from '../../application/errors.js';
import { readEnvironment, type Environment } from '../../infrastructure/config/environment.js';
import { redactor } from '../../infrastructure/telemetry/redact.js';

/** Reads the configuration, and turns any failure into one line without secrets and exit code 1. */
export async function runCommand<Settings extends { secrets: string[] }>(
  load: (environment: Environment) => Settings,
  command: (settings: Settings, environment: Environment) => Promise<number>,
): Promise<number> {
  let secrets: string[] = [];
  try {
    const environment = readEnvironment(process.env);
    const settings = load(environment);
    secrets = settings.secrets;
    return await command(settings, environment);
  } catch (error) {
    console.error(redactor(secrets)(messageOf(error)));
    return 1;
  }
}
