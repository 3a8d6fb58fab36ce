import { z } from 'zod';

/** What the demo reads of `GET /interop/messages/:hash`. */
export const messageSchema = z.object({
  messageHash: z.string(),
  status: z.string(),
  sourceTxHash: z.string(),
  rootMessageHash: z.string(),
  depth: z.number(),
  relay: z.object({ txHash: z.string().nullable() }).nullable(),
  refund: z.object({ status: z.string(), amountWei: z.string(), txHash: z.string().nullable() }).nullable(),
});
export type Message = z.infer<typeof messageSchema>;
