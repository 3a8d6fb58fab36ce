export type ColumnType = 'int' | 'bigint' | 'numeric' | 'boolean' | 'text' | 'bytea' | 'timestamp' | 'interval';

const side = <Side extends string>(name: Side) => {
  const columns = {
    domain_id: 'int',
    chain_id: 'bigint',
    domain: 'text',
    mailbox: 'bytea',
    tx_id: 'bigint',
    tx_hash: 'bytea',
    tx_nonce: 'bigint',
    tx_sender: 'bytea',
    tx_recipient: 'bytea',
    tx_gas_limit: 'numeric',
    tx_gas_used: 'numeric',
    tx_cumulative_gas_used: 'numeric',
    tx_gas_price: 'numeric',
    tx_effective_gas_price: 'numeric',
    tx_max_fee_per_gas: 'numeric',
    tx_max_priority_fee_per_gas: 'numeric',
    block_id: 'bigint',
    block_height: 'bigint',
    block_hash: 'bytea',
  } as const;
  return Object.fromEntries(Object.entries(columns).map(([column, type]) => [`${name}_${column}`, type])) as {
    [Column in keyof typeof columns as `${Side}_${Column}`]: (typeof columns)[Column];
  };
};

/** What can be queried, under the names of Hyperlane's scraper. In each, `id` is unique. */
export const RELATIONS = {
  message_view: {
    id: 'bigint',
    msg_id: 'bytea',
    nonce: 'int',
    is_delivered: 'boolean',
    num_payments: 'bigint',
    total_payment: 'numeric',
    total_gas_amount: 'numeric',
    send_occurred_at: 'timestamp',
    delivery_occurred_at: 'timestamp',
    send_scraped_at: 'timestamp',
    delivery_scraped_at: 'timestamp',
    delivery_latency: 'interval',
    send_scape_latency: 'interval',
    delivery_scape_latency: 'interval',
    sender: 'bytea',
    recipient: 'bytea',
    message_body: 'bytea',
    ...side('origin'),
    ...side('destination'),
  },
  domain: {
    id: 'int',
    time_created: 'timestamp',
    time_updated: 'timestamp',
    name: 'text',
    native_token: 'text',
    chain_id: 'bigint',
    is_test_net: 'boolean',
    is_deprecated: 'boolean',
  },
} as const satisfies Record<string, Record<string, ColumnType>>;

export type Relation = keyof typeof RELATIONS;

export const columnsOf = (relation: Relation): Record<string, ColumnType> => RELATIONS[relation];
