// The example lane's descriptor and wiring. A real lane keeps such a file in src/modules/<lane>/lane.ts.
import type { z } from 'zod';
import { reportsLoop } from '../../src/application/sending/intents.js';
import type { Config } from '../../src/infrastructure/config/config.js';
import { type LaneKey, laneValue, section } from '../../src/infrastructure/config/file-schema.js';
import * as is from '../../src/infrastructure/config/value-types.js';
import { diagnoseContracts } from '../../src/infrastructure/evm/diagnose-chain.js';
import { keySigner } from '../../src/infrastructure/signers/digest-signer.js';
import type { LoopSpec, LoopWork } from '../../src/interfaces/jobs/loop.js';
import { LoopSource } from '../../src/interfaces/jobs/loops.js';
import { ChainModule, Followers } from '../../src/modules/chain/chain.module.js';
import type { Lane } from '../../src/modules/lane.js';
import { Platform } from '../../src/modules/platform.js';
import { provide } from '../../src/modules/provide.js';
import { Senders, SendingModule } from '../../src/modules/sending/sending.module.js';
import { ECHO, echoReports, sendEchoes, WatchPings } from './echo.js';
import { pgEchoPorts } from './store.js';

const schema = section({
  source: is.address.describe('The contract whose Ping events are answered.'),
  target: is.address.describe('The contract that is called.'),
  keys: is.privateKeys.describe('The wallets that send the calls.'),
});

const key: LaneKey<z.output<typeof schema>> = {
  name: ECHO,
  schema,
  sends: true,
  secrets: ({ keys }) => keys.map((each) => each.slice(2)),
};

const chainsOf = ({ chains }: Config) =>
  chains.flatMap((chain) => {
    const echo = laneValue(chain, key);
    return echo ? { ...chain, echo } : [];
  });

class EchoLoops extends LoopSource {
  private readonly work: Record<'send' | 'reports', LoopWork>;

  constructor(work: EchoLoops['work']) {
    super();
    this.work = work;
  }

  loops(): LoopSpec[] {
    return [
      { name: ECHO, title: 'Echo', intervalMs: 100, lease: { name: ECHO }, work: this.work.send },
      { name: reportsLoop(ECHO), title: 'Echo reports', intervalMs: 1000, work: this.work.reports },
    ];
  }
}

const loops = provide(
  EchoLoops,
  [Platform, Followers, Senders],
  ({ config, database, runtime }, followers, senders) => {
    for (const chain of chainsOf(config)) {
      followers.subscribe(chain.chainId, new WatchPings(chain.chainId, chain.echo), pgEchoPorts);
      senders
        .on(chain)
        .sendFrom({ name: ECHO, signers: chain.echo.keys.map(keySigner), dailyBudget: null, typicalGas: 50_000n });
    }
    const ports = { ...runtime, unitOfWork: database.unitOfWork(runtime.wakeups, pgEchoPorts) };
    return new EchoLoops({ send: sendEchoes(ports), reports: echoReports(ports) });
  },
);

export const echoLane: Lane = {
  key,
  isOn: (config) => chainsOf(config).length > 0,
  sendsOn: chainsOf,
  module: { module: class EchoModule {}, imports: [ChainModule, SendingModule], providers: [loops] },
  async diagnoseChain(_config, chain, rpc) {
    const echo = laneValue(chain, key);
    return echo ? diagnoseContracts(rpc, chain.name, { source: echo.source, target: echo.target }) : [];
  },
};
