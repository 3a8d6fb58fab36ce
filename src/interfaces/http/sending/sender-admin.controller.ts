import { applyDecorators, Body, Get, HttpCode, Ip, Param, Post, Put, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import { parseUnits } from 'ethers';
import { z } from 'zod';
import { isoOrNull } from '../../../application/listing.js';
import { SenderDirectory } from '../../../application/sending/operate-sender.js';
import { decimal } from '../../../domain/bigint.js';
import { type Address, checksummed, toHex } from '../../../domain/hex.js';
import { AdminController } from '../access.js';
import { ApiError } from '../errors.js';
import { chainIdParameter, strictQuery, time, units } from '../schemas.js';

const INVALID_CAP = 'Invalid maxFeePerGasGwei: expected a number above zero with at most 9 decimals, or null';

const feeCapRequest = z
  .object(
    {
      maxFeePerGasGwei: z
        .union([z.number(), z.string()], INVALID_CAP)
        .transform((gwei) => (typeof gwei === 'number' && gwei < 1e-6 ? gwei.toFixed(9) : String(gwei)))
        .refine((gwei) => /^\d{1,9}(\.\d{1,9})?$/.test(gwei) && Number(gwei) > 0, INVALID_CAP)
        .transform((gwei) => parseUnits(gwei, 'gwei'))
        .nullable()
        .describe('Null, or the configured cap itself, returns to MAX_FEE_PER_GAS_GWEI'),
    },
    'Request body must be a JSON object',
  )
  .meta({ id: 'FeeCapRequest', example: { maxFeePerGasGwei: null } });

const wallet = z
  .object({
    address: z.string(),
    pool: z.string().nullable().describe('Null when its key is no longer configured'),
    balanceWei: units.nullable().describe('Null, like the next two, while the node does not answer'),
    nonce: z.int().nullable(),
    relaysRemaining: z.number().nullable().describe('At the present gas price'),
    inFlight: z.int(),
    stuck: z.int().describe('In flight for longer than FEE_BUMP_AFTER_MS'),
    oldestInFlightAt: time.nullable(),
    draining: z.boolean(),
  })
  .meta({ id: 'Wallet' });

const senderStatus = z
  .object({
    chainId: z.int(),
    chainIds: z.array(z.int()).describe('Every chain that has a sender'),
    gasToken: z.string().describe("The symbol of the chain's gas token. Wei and gwei are fractions of it"),
    paused: z.boolean(),
    maxFeePerGasGwei: z.string().describe('The cap in force'),
    configuredMaxFeePerGasGwei: z.string(),
    feeCapOverridden: z
      .boolean()
      .describe("Whether the cap in force is an operator's, which outlives a new configuration"),
    gasPriceGwei: z.string().nullable(),
    overFeeCap: z
      .boolean()
      .describe('Whether the base fee is over the cap, so that work waits. A tip is lowered to fit'),
    wallets: z.array(wallet),
  })
  .meta({ id: 'SenderStatus' });

const onChain = strictQuery({
  chainId: chainIdParameter
    .optional()
    .describe('Without it, a pause or a drain is for every chain, and the rest for the first'),
});
type OnChain = z.infer<typeof onChain>;

const gwei = (wei: bigint): string => decimal(wei, 9);

const AnswersWithStatus = (summary: string) =>
  applyDecorators(
    HttpCode(200),
    ApiOperation({ summary }),
    ApiOkResponse({ description: 'The sender as it is now', standardSchema: senderStatus }),
    ApiError(404, 'The chain has no sender'),
  );

@AdminController()
export class SenderAdminController {
  constructor(private readonly senders: SenderDirectory) {}

  @Get('wallets')
  @AnswersWithStatus('The wallets, the fee cap, and whether sending is paused')
  async getWallets(@Query({ schema: onChain }) query: OnChain): Promise<z.infer<typeof senderStatus>> {
    const { chainId, gasToken, controls, configuredMaxFeePerGas, market, overFeeCap, wallets } = await this.senders
      .one(query.chainId)
      .wallets.run();
    return {
      chainId,
      chainIds: this.senders.chainIds,
      gasToken,
      paused: controls.paused,
      maxFeePerGasGwei: gwei(controls.maxFeePerGas ?? configuredMaxFeePerGas),
      configuredMaxFeePerGasGwei: gwei(configuredMaxFeePerGas),
      feeCapOverridden: controls.maxFeePerGas !== null,
      overFeeCap,
      gasPriceGwei: market && gwei((market.baseFee ?? 0n) + market.tip),
      wallets: wallets.map(({ address, account, callsRemaining, oldestInFlightAt, ...rest }) => ({
        address: checksummed(address),
        balanceWei: account && String(account.balance),
        nonce: account?.nonce ?? null,
        relaysRemaining: callsRemaining,
        oldestInFlightAt: isoOrNull(oldestInFlightAt),
        ...rest,
      })),
    };
  }

  @Post('pause')
  @AnswersWithStatus('Sign no new relay. Those in flight are seen through, and jobs are still accepted')
  async pauseSending(@Query({ schema: onChain }) query: OnChain, @Ip() from: string) {
    for (const { operate } of this.senders.some(query.chainId)) await operate.setPaused(true, from);
    return this.getWallets(query);
  }

  @Post('resume')
  @AnswersWithStatus('End a pause')
  async resumeSending(@Query({ schema: onChain }) query: OnChain, @Ip() from: string) {
    for (const { operate } of this.senders.some(query.chainId)) await operate.setPaused(false, from);
    return this.getWallets(query);
  }

  @Post('wallets/:address/drain')
  @AnswersWithStatus('Give a wallet no new work, so that its key can be retired. Its balance is not moved')
  @ApiError(404, 'Wallet not found')
  drainWallet(@Param('address') address: string, @Query({ schema: onChain }) query: OnChain, @Ip() from: string) {
    return this.setDraining(toHex(address), true, query, from);
  }

  @Post('wallets/:address/resume')
  @AnswersWithStatus('Give a drained wallet work again')
  @ApiError(404, 'Wallet not found')
  resumeWallet(@Param('address') address: string, @Query({ schema: onChain }) query: OnChain, @Ip() from: string) {
    return this.setDraining(toHex(address), false, query, from);
  }

  @Put('fee-cap')
  @AnswersWithStatus('Set the fee cap, for every replica and across restarts')
  async setFeeCap(
    @Body({ schema: feeCapRequest }) body: z.infer<typeof feeCapRequest>,
    @Query({ schema: onChain }) query: OnChain,
    @Ip() from: string,
  ) {
    await this.senders.one(query.chainId).operate.setFeeCap(body.maxFeePerGasGwei, from);
    return this.getWallets(query);
  }

  private async setDraining(wallet: Address, draining: boolean, query: OnChain, from: string) {
    const holders = this.senders.holding(wallet, query.chainId);
    for (const { operate } of holders) await operate.setDraining(wallet, draining, from);
    return this.getWallets(query);
  }
}
