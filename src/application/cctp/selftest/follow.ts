import { type BurnMessage, readBurnMessage } from '../../../domain/cctp/message.js';
import { messageDifferences } from '../../../domain/cctp/selftest/iris-surprises.js';
import {
  judgeBalance,
  judgeDelivery,
  judgeReport,
  netFlow,
  type ReportedTransfer,
} from '../../../domain/cctp/selftest/judge.js';
import { type Check, check, usdc } from '../../../domain/cctp/selftest/report.js';
import { checksummed, type Hex, slice } from '../../../domain/hex.js';
import { balanceChange } from './balance.js';
import type { MinedBurn } from './burn.js';
import { Stop } from './journal.js';
import type { Plan } from './plan.js';
import type { BurnId, Progress, Receipt } from './ports.js';
import type { Setting } from './survey.js';

/** The service may share our address, and with it Iris's limit of 35 requests a second. */
const IRIS_GAP_MS = 1000;
const IRIS_COOLDOWN_MS = 300_000;
/** Our node may be this far behind the service's. A local chain has only one node. */
const NODE_LAG_MS = { local: 0, public: 120_000 };

/**
 * Follows a burn to finality. Each pass asks Iris until it has attested, asks the service where the job is, and reads
 * the receipt that the service names. Nothing is judged until the service calls the transfer final, since a reorg may
 * change all of it. The recipient's balance is read early all the same, because most nodes soon drop old state.
 */
export class Follower {
  private readonly id: BurnId;
  private isPosted = false;
  private attested: BurnMessage | null = null;
  private irisDueAt = 0;
  private balance: { blockHash: Hex; check: Check } | null = null;
  private calledFinalAt: number | null = null;

  constructor(
    private readonly setting: Setting,
    private readonly mined: MinedBurn,
    private readonly plan: Plan | null,
  ) {
    this.id = { sourceDomain: setting.sourceDomain, txHash: mined.receipt.transactionHash };
  }

  /** Posts the burn before anything else is checked, so that no failure of a node keeps the service from delivering it. */
  async post(): Promise<void> {
    await this.setting.journal.tolerate('service', () => this.askService());
  }

  async run(): Promise<void> {
    this.setting.journal.begin('attestation');
    while (!(await this.pass())) await this.setting.pause();
  }

  /** Resolves to true once the run is judged. */
  private async pass(): Promise<boolean> {
    const { journal, destination } = this.setting;
    const progress = await journal.tolerate('service', () => this.askService());
    const [transfer, another] = progress?.transfers ?? [];
    if (another) throw new Stop('The service reports several transfers for one burn.');
    if (progress?.job.status === 'failed') throw new Stop(`The service failed the job: ${String(progress.job.error)}`);
    const attested = (this.attested ??= await this.askIris(transfer?.status === 'confirmed'));
    if (!attested) return false;
    journal.begin('delivery');
    if (!progress || !transfer || (transfer.status !== 'confirmed' && !transfer.finalized)) return false;

    const txHash = (journal.facts.destinationTxHash = transfer.destinationTxHash);
    const receipt = txHash && (await journal.tolerate('destination node', () => destination.receipt(txHash)));
    if (receipt === undefined) return false;
    if (receipt) {
      journal.begin('finality');
      await this.readBalance(receipt, attested);
    }
    if (!transfer.finalized) return false;
    const finality = await journal.tolerate('destination node', () => this.judgeFinality(receipt));
    if (!finality) return false;
    if (receipt) this.judge(progress, transfer, receipt, attested);
    journal.record(finality);
    return true;
  }

  private async askService(): Promise<Progress | null> {
    const { service, journal } = this.setting;
    if (!this.isPosted) await service.post(this.id);
    const progress = await service.progress(this.id);
    this.isPosted = progress !== null;
    if (!progress)
      journal.surprise('service', 'It has no job for a burn that it accepted, so the burn is posted again');
    else {
      const { job, waitingFor } = progress;
      const detail = waitingFor?.detail ? ` (${waitingFor.detail})` : '';
      journal.say(`The job is ${job.status}${waitingFor ? `, and waits for ${waitingFor.code}${detail}` : ''}`);
    }
    return progress;
  }

  private async askIris(isDelivered: boolean): Promise<BurnMessage | null> {
    const { iris, clock, journal } = this.setting;
    if (clock.now() < this.irisDueAt) return null;
    const answer = await iris.messages(this.id);
    const gap = answer.kind === 'rate_limited' ? (answer.retryAfterMs ?? IRIS_COOLDOWN_MS) : IRIS_GAP_MS;
    this.irisDueAt = clock.now() + gap;
    if (answer.kind === 'error' && answer.status === null) journal.surprise('Iris', answer.detail);
    const messages = answer.kind === 'found' ? answer.complete.map(({ message }) => readBurnMessage(message)) : [];
    const { sent } = this.mined;
    const attested = messages.find((one) => one.valid && messageDifferences(sent, one).length === 0) ?? messages[0];
    if (!attested) {
      if (isDelivered) journal.surprise('Iris', 'It shows no attestation of a burn that the service calls confirmed');
      return null;
    }
    if (!attested.valid) throw new Stop(`Iris attested a message that is no burn: ${attested.reason}.`);

    const differences = messageDifferences(sent, attested);
    for (const difference of differences) journal.surprise('Iris', `In its message, ${difference}`);
    const isSame = differences.length === 0;
    journal.record(check('attestation', isSame, `Iris's message ${isSame ? 'is' : 'is not'} the source's`));
    const [fee, quoted] = [attested.burn.feeExecuted, this.plan?.quote.fees.cctpExpected];
    // The quote rounds the fee up, and Circle may round it down.
    if (quoted !== undefined && (fee > quoted || fee < quoted - 1n)) {
      journal.surprise('Iris', `Circle took a fee of ${usdc(fee)}, and the quote expected ${usdc(quoted)}`);
    }
    // Only the nonce is taken on Iris's word. The rest is judged against what the source chain emitted.
    return { ...sent, message: { ...sent.message, nonce: attested.message.nonce } };
  }

  private settlementIn(receipt: Receipt, { message, burn }: BurnMessage) {
    const { destination, route, target } = this.setting;
    const mintRecipient = slice(burn.mintRecipient, 12);
    return destination.settlementIn(receipt, { ...target, route, mintRecipient, nonce: message.nonce });
  }

  /** A contract may pass the USDC on at once, so a balance must change by what the receipt's transfers leave there. */
  private async readBalance(receipt: Receipt, attested: BurnMessage): Promise<void> {
    if (this.balance?.blockHash === receipt.blockHash) return;
    const [token, account] = [this.setting.target.usdc, slice(attested.burn.mintRecipient, 12)];
    const [expected, before] = [netFlow(receipt.logs, token, account), this.plan?.before.recipientBalance];
    const change = await balanceChange(this.setting, 'destination node', { token, account, receipt, expected, before });
    const holder = `${this.setting.route.kind === 'xreserve' ? 'The router ' : ''}${checksummed(account)}`;
    this.balance = { blockHash: receipt.blockHash, check: judgeBalance('recipient balance', holder, change, expected) };
  }

  /** Gives null while our node may yet catch up with the service's word that the block is final. */
  private async judgeFinality(receipt: Receipt | null): Promise<Check | null> {
    const { destination, depth, clock, isLocal } = this.setting;
    const final = depth ? (await destination.head()) - depth.blocks : await destination.finalized();
    const isDeepEnough = receipt !== null && final !== null && receipt.blockNumber <= final;
    if (isDeepEnough && (await destination.blockHash(receipt.blockNumber)) === receipt.blockHash) {
      return check('finality', true, `Block ${receipt.blockNumber} is final`);
    }
    // A depth that we only guessed says nothing against the service, so it is waited for.
    if (receipt && !isDeepEnough && depth?.isGuess) return null;
    this.calledFinalAt ??= clock.now();
    const found = !receipt
      ? 'the node has no receipt for the transaction that it names'
      : isDeepEnough
        ? `the receipt's block ${receipt.blockNumber} is not in the node's chain`
        : `its block is ${receipt.blockNumber}, and the last final one is ${String(final)}`;
    const detail = `The service calls the transfer final, but ${found}`;
    if (clock.now() - this.calledFinalAt >= (isLocal ? NODE_LAG_MS.local : NODE_LAG_MS.public)) {
      return check('finality', false, detail);
    }
    this.setting.journal.surprise('destination node', detail);
    return null;
  }

  private judge({ job }: Progress, transfer: ReportedTransfer, receipt: Receipt, attested: BurnMessage): void {
    const { journal, route } = this.setting;
    const isOlderThanBurn = this.plan !== null && receipt.blockNumber <= this.plan.before.destinationHead;
    const settlement = isOlderThanBurn ? null : this.settlementIn(receipt, attested);
    journal.isInTransit = settlement === null;
    journal.record(judgeDelivery(route.kind, attested, settlement), judgeReport(job, transfer, attested, settlement));
    if (settlement && this.balance) journal.record(this.balance.check);

    const [received, promised] = [settlement?.received ?? null, this.plan?.quote.amountReceived];
    if (received !== null && promised !== undefined) {
      journal.record(check('quote', received >= promised, `It promised ${usdc(promised)}, and ${usdc(received)} came`));
    }
    if (transfer.route !== route.name)
      journal.record(check('route', false, `Route ${transfer.route} took the burn, so ${route.name} is not proved`));
  }
}
