import type { EntityManager } from 'typeorm';
import type { FollowerPorts } from '../../../application/chain/progress-store.js';
import type { Subscription } from '../../../application/chain/subscription.js';
import type { Wakeups } from '../../../application/runtime.js';
import type { UnitOfWork } from '../../../application/unit-of-work.js';
import type { Database } from '../database.js';
import { PgAdminLog } from '../pg-admin-log.js';
import { PgProgressStore } from './pg-progress-store.js';

/** Makes a lane's ports on a transaction. */
export type PortsOn<Ports> = (db: EntityManager) => Ports;

/** The follower's transactions, in which each subscription finds its own lane's ports. */
export class PgFollowerWork implements UnitOfWork<FollowerPorts> {
  private readonly lanes = new Map<Subscription, PortsOn<unknown>>();
  readonly run: UnitOfWork<FollowerPorts>['run'];

  constructor(database: Database, wakeups: Wakeups, chain: { chainId: number; name: string }) {
    const work = database.unitOfWork<FollowerPorts>(wakeups, (db) => ({
      progress: new PgProgressStore(db, chain),
      adminLog: new PgAdminLog(db),
      portsOf: <Ports>(subscription: Subscription<Ports>) => this.lanes.get(subscription)?.(db) as Ports,
    }));
    this.run = (step) => work.run(step);
  }

  bind<Ports>(subscription: Subscription<Ports>, portsOn: PortsOn<Ports>): void {
    this.lanes.set(subscription, portsOn);
  }
}
