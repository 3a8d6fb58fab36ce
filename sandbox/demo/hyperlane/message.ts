import { z } from 'zod';

const place = z.object({ blockNumber: z.number(), blockHash: z.string(), txHash: z.string() });
const state = z.object({ status: z.string(), dispatch: place, delivery: place.nullable() }).nullable();

/** What the demo reads of `GET /hyperlane/messages/:id`. */
export const messageSchema = z.object({
  state,
  history: z.array(place.extend({ status: z.string(), chainId: z.number(), orphaned: z.boolean() })),
  reorgs: z.array(z.object({ depth: z.number(), before: state, after: state })),
});
export type Message = z.infer<typeof messageSchema>;
