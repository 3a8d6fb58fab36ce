import { JOB_EVENT_TYPES } from '#dist/domain/cctp/job-events.js';
import { commandShape } from './commands.js';
import { migrationHashes } from './migrations.js';
import { runningShapes } from './running.js';
import { sdkShape } from './sdk.js';
import { configFileShape, variableShapes } from './settings.js';

/** What this build offers besides its two API documents, as trees for `breaksIn`. `url` names an empty database. */
export async function readSurface(stage, url, main) {
  return {
    migrations: await migrationHashes(),
    variables: variableShapes(),
    configFile: configFileShape(),
    commands: commandShape(),
    sdk: sdkShape(),
    webhookTypes: JOB_EVENT_TYPES,
    ...(await runningShapes(stage, url, main)),
  };
}
