import { decimal } from '../../domain/bigint.js';
import { ZERO_ADDRESS } from '../../domain/hex.js';
import { INTEROP_WAITS } from '../../domain/interop/message.js';
import { hasResend } from '../../domain/interop/protocol.js';
import { type Diagnosis, examine, ok, warn } from '../diagnosis.js';
import { iso } from '../listing.js';
import type { Meter } from '../telemetry.js';
import { TtlCache } from '../ttl-cache.js';
import type { NoticeStore } from './notice-ports.js';
import type { InteropChain, InteropContext, MessageIndex } from './ports.js';

const LOW_DRIPPIE = 10n ** 18n;
const WEBHOOK_PATIENCE_MS = 300_000;

export async function diagnoseInterop(name: string, chain: InteropChain): Promise<Diagnosis[]> {
  const tank = async () => {
    await chain.account(ZERO_ADDRESS, await chain.latestBlock());
    return [];
  };
  const drippie = async () => {
    const balance = await chain.drippieBalance();
    const [subject, text] = [`Drippie on ${name}`, `${decimal(balance, 18)} ETH`];
    return [balance < LOW_DRIPPIE ? warn(subject, text, 'Check its address, and send it ETH.') : ok(subject, text)];
  };
  // The checks of the endpoints and of the messenger's code report it if the version cannot be read.
  const version = await chain.messengerVersion().catch(() => null);
  const resend = { true: 'has', false: 'has no', null: 'may have no' }[`${hasResend(version)}` as const];
  return [
    ...(version === null ? [] : [ok(`Messenger version on ${name}`, `${version}, which ${resend} resendMessage`)]),
    ...(chain.gasTank ? await examine(`Gas tank on ${name}`, 'Check its address.', tank) : []),
    ...(chain.drippie ? await examine(`Drippie on ${name}`, 'Mend its endpoints first.', drippie) : []),
  ];
}

export async function diagnoseWebhook(notices: NoticeStore, now: number): Promise<Diagnosis[]> {
  const { notices: count, oldestAt } = await notices.backlog();
  if (oldestAt === null || now - oldestAt <= WEBHOOK_PATIENCE_MS) return [];
  const text = `${count} undelivered, the oldest from ${iso(oldestAt)}`;
  return [warn('Interop webhooks', text, 'GET /admin/interop/webhooks/failures says how the receiver fails.')];
}

export function publishWebhookGauges(meter: Meter, { clock }: GaugePorts, notices: NoticeStore): void {
  const backlog = new TtlCache(clock, 0, () => notices.backlog());
  meter.gauge('xrelay_interop_webhook_backlog', 'Interop events not yet delivered', [], async () => [
    { value: (await backlog.get(null)).notices },
  ]);
  meter.gauge('xrelay_interop_webhook_oldest_seconds', 'The age of the oldest of them', [], async () => {
    const { oldestAt } = await backlog.get(null);
    return [{ value: oldestAt === null ? 0 : Math.max(0, clock.now() - oldestAt) / 1000 }];
  });
}

type GaugePorts = Pick<InteropContext, 'clock' | 'chains'>;

/** The gauges are read from the database or a chain, so every replica reports the same. Aggregate them with max. */
export function publishInteropGauges(meter: Meter, { clock, chains }: GaugePorts, index: MessageIndex): void {
  const backlog = new TtlCache(clock, 0, () => index.backlog());
  const depthHelp = 'Messages to relay that someone pays for, and refunds to claim';
  meter.gauge('xrelay_interop_queue_depth', depthHelp, ['queue'], async () => {
    const { relays, refunds } = await backlog.get(null);
    return [
      { labels: { queue: 'relay' }, value: relays },
      { labels: { queue: 'refund' }, value: refunds },
    ];
  });
  meter.gauge('xrelay_interop_waiting_messages', 'Messages that stand still, by reason', ['reason'], async () => {
    const { waits } = await backlog.get(null);
    return Object.keys(INTEROP_WAITS).map((reason) => ({
      labels: { reason },
      value: waits.find(({ code }) => code === reason)?.messages ?? 0,
    }));
  });
  for (const chain of chains.values()) {
    if (!chain.drippie) continue;
    meter.gauge('xrelay_interop_drippie_balance_eth', "The Drippie's balance", ['chain_id'], async () => [
      { labels: { chain_id: String(chain.chainId) }, value: Number(await chain.drippieBalance()) / 1e18 },
    ]);
  }
}
