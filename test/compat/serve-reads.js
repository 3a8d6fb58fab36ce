// The built service with its loops at rest, so that what it answers depends on the database alone.
import { loadConfig } from '#dist/infrastructure/config/config.js';
import { readEnvironment } from '#dist/infrastructure/config/environment.js';
import { createLogger } from '#dist/infrastructure/telemetry/logger.js';
import { createApplication } from '#dist/modules/application.js';
import { LANE_KEYS, LANES } from '#dist/modules/lanes.js';
import { Platform } from '#dist/modules/platform.js';

const config = loadConfig(readEnvironment(process.env), LANE_KEYS);
const platform = await Platform.open(config, await createLogger(config.logLevel, config.secrets), LANES);
const app = await createApplication(platform, { traced: false });
await app.listen(config.api.port, config.api.host);
