// What Hyperlane's own programs send to /v1/graphql, for the tests and the benchmark.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { packed } from '../../scripts/packed.js';

const REBALANCER = '@hyperlane-xyz/rebalancer@29.0.2';
/** Its one import brings 166 packages, for addresses that are not EVM ones. */
const UTILS = 'export const isEVMLike = (protocol) => protocol === "ethereum", addressToByteHexString = null;';

const asModule = (source) => `data:text/javascript;base64,${Buffer.from(source).toString('base64')}`;

export const bytea = (hex) => `\\x${hex.slice(2).toLowerCase()}`;

/** The Rebalancer's real client. Each method takes its parameters and a logger with `debug`. */
export async function rebalancerClient(url) {
  const source = await readFile(join(await packed(REBALANCER), 'dist/utils/ExplorerClient.js'), 'utf8');
  const code = source.replace('@hyperlane-xyz/utils', asModule(UTILS)).replace(/^\/\/# sourceMappingURL.*/m, '');
  const { ExplorerClient } = await import(asModule(code));
  return new ExplorerClient(url, () => 'ethereum');
}

const SIDE = `domain_id chain_id mailbox tx_id tx_hash tx_nonce tx_sender tx_recipient tx_gas_limit tx_gas_used
  tx_cumulative_gas_used tx_gas_price tx_effective_gas_price tx_max_fee_per_gas tx_max_priority_fee_per_gas
  block_id block_height block_hash`;
const bothSides = (columns) => ['origin', 'destination'].map((side) => columns.replace(/\w+/g, `${side}_$&`)).join(' ');
const COMMON = 'id msg_id nonce sender recipient is_delivered send_occurred_at delivery_occurred_at delivery_latency';

const SUMMARY_COLUMNS = `${COMMON} message_body ${bothSides('domain_id chain_id tx_id tx_hash tx_sender tx_recipient')}`;
/** The 49 of the Explorer's page for one message. */
export const DETAIL_COLUMNS = `${COMMON} message_body num_payments total_payment total_gas_amount ${bothSides(SIDE)}`;

export const ADDRESS_COLUMNS = ['sender', 'recipient', 'origin_tx_sender', 'destination_tx_sender'];
export const HASH_COLUMNS = ['msg_id', 'origin_tx_hash', 'destination_tx_hash'];

export const explorerDomains = {
  query: 'query @cached { domain { id native_token name is_test_net is_deprecated chain_id } }',
};

export const explorerMessage = (column, identifier) => ({
  query: `query ($identifier: bytea!) @cached(ttl: 5) {
    message_view(where: { ${column}: { _eq: $identifier } }, limit: 1) { ${DETAIL_COLUMNS} } }`,
  variables: { identifier },
});

/**
 * Makes one aliased field for each of `columns`, or one in all without any. A `cursor` asks for a later page, or with
 * `back` for an earlier one. `provisional` adds the first page's field for messages that are not final.
 */
export function explorerSearch(options) {
  const { columns = [], delivered, addresses, limit = 100, back, confirmations, provisional, ...variables } = options;
  const ordering = back ? 'ASC' : 'DESC';
  const isPaged = variables.cursor !== undefined;
  const cursor = isPaged ? `cursor: [{ initial_value: { id: $cursor }, ordering: ${ordering} }]` : '';
  const depth = confirmations === undefined ? '' : `confirmations: ${confirmations}`;
  const filters = [
    '{ send_occurred_at: { _is_null: false } }',
    variables.originChains && '{ origin_domain_id: { _in: $originChains } }',
    variables.destinationChains && '{ destination_domain_id: { _in: $destinationChains } }',
    variables.startTime && '{ send_occurred_at: { _gte: $startTime } }',
    variables.endTime && '{ send_occurred_at: { _lte: $endTime } }',
    delivered !== undefined && `{ is_delivered: { _eq: ${delivered} } }`,
    addresses && '{ _or: [{ sender: { _in: $addresses } }, { recipient: { _in: $addresses } }] }',
  ].filter(Boolean);
  const matches = columns.length > 0 ? columns.map((column) => `{ ${column}: { _eq: $search } }`) : [''];
  const fields = matches.map(
    (
      match,
      at,
    ) => `q${at}: message_view(where: { _and: [${filters.join()} ${match}] }, order_by: { id: ${ordering.toLowerCase()} },
      limit: ${limit} ${cursor} ${depth}) { ${SUMMARY_COLUMNS} }`,
  );
  if (provisional) {
    fields.push(`provisional: message_view(where: { _and: [${filters.join()} { is_provisional: { _eq: true } }] }, ${depth}
      order_by: [{ send_occurred_at: desc }, { id: desc }], limit: ${limit}) { ${SUMMARY_COLUMNS} is_provisional }`);
  }
  return {
    query: `query ($search: bytea, $originChains: [Int!], $destinationChains: [Int!], $startTime: timestamp,
      $endTime: timestamp, $addresses: [bytea!] ${isPaged ? '$cursor: bigint!' : ''}) @cached(ttl: 5) { ${fields.join('\n')} }`,
    variables: { ...variables, addresses },
  };
}
