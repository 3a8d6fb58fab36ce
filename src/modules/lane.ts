import type { DynamicModule, Type } from '@nestjs/common';
import type { Diagnosis } from '../application/diagnosis.js';
import type { ChainAccess, ChainConfig } from '../infrastructure/config/chain-config.js';
import type { Config } from '../infrastructure/config/config.js';
import type { LaneKey } from '../infrastructure/config/file-schema.js';
import type { RpcPool } from '../infrastructure/evm/rpc-pool.js';
import type { Database, DatabaseOptions } from '../infrastructure/postgres/database.js';

/** This descriptor is all that the service knows of a lane. */
export interface Lane {
  /** The lane adds this key to each chain of `xrelay.yaml`, unless the file's own schema already has it. */
  key?: LaneKey;
  /** A lane that is off has no routes, loops or console tab. */
  isOn(config: Config): boolean;
  /** The lane needs a sender on these chains. A lane that only reads leaves this out. */
  sendsOn?: (config: Config) => ChainAccess[];
  module: Type | DynamicModule;
  /** These controllers exist only with an ADMIN_TOKEN. They may inject whatever the lane's module exports. */
  adminControllers?: Type[];
  entities?: DatabaseOptions['entities'];
  /** This name picks the folder in `console/lanes` that holds the lane's console tab. */
  consoleTab?: string;
  /** Runs the lane's own checks for `xrelay doctor`. The database is null if it cannot be used. */
  diagnose?(config: Config, database: Database | null): Promise<Diagnosis[]>;
  /** `xrelay doctor` runs these checks for each chain of `xrelay.yaml`, whether or not the lane is on it. */
  diagnoseChain?(config: Config, chain: ChainConfig, rpc: RpcPool, database: Database | null): Promise<Diagnosis[]>;
}
