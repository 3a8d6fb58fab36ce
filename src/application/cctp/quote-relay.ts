import { quoteFor, type FeeRates, type Quote, type QuoteRequest, type Refusal } from '../../domain/cctp/quote.js';
import { TryLater, Unavailable } from '../errors.js';
import { Recent } from '../recent.js';
import type { ReadWallets } from '../sending/read-wallets.js';
import { CCTP_POOL, type CctpContext } from './context.js';
import { currentFeeRates } from './fee-rates.js';
import type { OpenJobs } from './open-jobs.js';

/** Says before a burn what it would yield. Anyone may ask, so what it reads is shared between callers. */
export class QuoteRelay {
  private readonly rates: Recent<number, FeeRates>;
  private readonly obstacles: Recent<number, Refusal | null>;

  constructor(
    private readonly context: CctpContext,
    private readonly openJobs: OpenJobs,
    private readonly wallets: Pick<ReadWallets, 'obstacleFor'>,
  ) {
    const { clock, polling, relaying } = context;
    this.rates = new Recent(clock, polling.intervalMs, (domain) => currentFeeRates(context, domain));
    this.obstacles = new Recent(clock, relaying.intervalMs, (domain) => this.obstacleFor(domain));
  }

  async run(request: QuoteRequest): Promise<Quote> {
    const { router, deployment, relaying } = this.context;
    try {
      const [variant, rates, obstacle] = await Promise.all([
        router.variant(),
        this.rates.get(request.sourceDomain),
        this.obstacles.get(request.remoteDomain),
      ]);
      return quoteFor(request, {
        deployment,
        variant,
        rates,
        obstacle,
        relayFee: relaying.relayFee,
        minAmount: relaying.minAmount,
      });
    } catch (error) {
      throw error instanceof Unavailable ? new TryLater('The Ethereum node is unavailable', 5) : error;
    }
  }

  private async obstacleFor(remoteDomain: number): Promise<Refusal | null> {
    const { router, transfers, deployment } = this.context;
    if (!(await router.isRemoteDomainRegistered(remoteDomain))) return 'remote_domain_unregistered';
    if (await router.isXReservePaused(remoteDomain)) return 'xreserve_paused';
    if (await router.isTransmitterPaused()) return 'transmitter_paused';
    if (await this.openJobs.isFull()) return 'too_many_jobs';
    const obstacle = await this.wallets.obstacleFor(CCTP_POOL);
    return obstacle ?? ((await transfers.anyWaitsFor(deployment, 'budget')) ? 'budget' : null);
  }
}
