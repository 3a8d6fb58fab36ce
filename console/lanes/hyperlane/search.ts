import { ApiError, send } from '../../kit/api.js';

export interface Listing {
  id: string | number;
  msg_id: string;
  is_delivered: boolean;
  origin_domain: string | null;
  origin_domain_id: number;
  destination_domain: string | null;
  destination_domain_id: number;
  sender: string;
  send_occurred_at: string;
}

const PAGE = 25;
const FIELDS = `id msg_id is_delivered origin_domain origin_domain_id destination_domain destination_domain_id
  sender send_occurred_at`;
const ADDRESSES = ['sender', 'recipient', 'origin_tx_sender', 'destination_tx_sender'];
const WORDS = ['msg_id', 'origin_tx_hash', 'destination_tx_hash', 'sender', 'recipient'];

/** Each column is searched apart, because each has an index in id order, and an `_or` of them has none. */
function filtersFor(text: string | null): object[] {
  if (text === null) return [{}];
  // An address that is padded to 32 bytes is stored as 20.
  const digits = /^(?:0x)?(?:0{24})?([\da-f]{40}|[\da-f]{64})$/.exec(text.toLowerCase())?.[1];
  if (digits === undefined) return [];
  return (digits.length === 40 ? ADDRESSES : WORDS).map((column) => ({ [column]: { _eq: `\\x${digits}` } }));
}

async function select(where: object): Promise<Listing[]> {
  const query = `query ($where: message_view_bool_exp) {
    message_view(where: $where, order_by: { id: desc }, limit: ${PAGE + 1}) { ${FIELDS} }
  }`;
  type Answer = { data?: { message_view: Listing[] } | null; errors?: { message: string }[] };
  const { data, errors } = await send<Answer>('POST', 'v1/graphql', { query, variables: { where } });
  if (!data) throw new ApiError(500, errors?.[0]?.message ?? 'Unusable answer');
  return data.message_view;
}

/** Finds a page of messages, newest first. The cursor is the id of the previous page's last row. */
export async function searchMessages(text: string | null, cursor: string | null) {
  const older = cursor !== null && /^\d{1,16}$/.test(cursor) && { id: { _lt: cursor } };
  const found = await Promise.all(filtersFor(text).map((filter) => select({ ...filter, ...older })));
  const distinct = new Map(found.flat().map((row) => [row.msg_id, row]));
  const rows = [...distinct.values()].sort((a, b) => Number(b.id) - Number(a.id));
  return { items: rows.slice(0, PAGE), nextCursor: rows.length > PAGE ? String(rows[PAGE - 1]?.id) : null };
}
