import { EventFragment } from 'ethers';

/** Each input is named for the column that keeps it. */
const STREAMS = [
  {
    name: 'mailbox_dispatch',
    table: 'hl_dispatch_raw',
    contract: 'mailbox',
    event: 'Dispatch(address indexed sender, uint32 indexed destination, bytes32 indexed recipient, bytes message)',
  },
  {
    name: 'mailbox_process',
    table: 'hl_delivery_raw',
    contract: 'mailbox',
    event: 'ProcessId(bytes32 indexed msg_id)',
  },
  {
    name: 'igp_payment',
    table: 'hl_gas_payment_raw',
    contract: 'interchainGasPaymaster',
    event: 'GasPayment(bytes32 indexed msg_id, uint32 indexed destination, uint256 gas_amount, uint256 payment)',
  },
  {
    name: 'merkle_insert',
    table: 'hl_merkle_insert_raw',
    contract: 'merkleTreeHook',
    event: 'InsertedIntoTree(bytes32 msg_id, uint32 leaf_index)',
  },
];

const CONTEXT = {
  log_addr: 'bytea',
  // Some chain ids do not fit an int.
  chain_id: 'numeric',
  block_hash: 'bytea',
  // Without it Shovel loads no headers, and so notices no reorg.
  block_time: 'numeric',
  tx_hash: 'bytea',
  tx_signer: 'bytea',
  tx_to: 'bytea',
  tx_nonce: 'numeric',
  tx_gas_used: 'numeric',
  tx_gas_price: 'numeric',
  tx_effective_gas_price: 'numeric',
  tx_max_fee_per_gas: 'numeric',
  tx_max_priority_fee_per_gas: 'numeric',
};

function integration(chain, stream) {
  const { name, inputs } = EventFragment.from(stream.event);
  const columns = [
    ...inputs.map((input) => ({ name: input.name, type: input.type.startsWith('uint') ? 'numeric' : 'bytea' })),
    ...Object.entries(CONTEXT).map(([column, type]) => ({ name: column, type })),
  ];
  // Anyone can emit an event of the same signature.
  const emitter = { filter_op: 'contains', filter_arg: [chain.hyperlane[stream.contract]] };
  return {
    name: `${stream.name}_${chain.name}`,
    enabled: true,
    // A start of 0 cannot be told from none, and the genesis block has no logs.
    sources: [{ name: chain.name, start: Math.max(1, chain.startBlock) }],
    table: { name: stream.table, columns },
    block: Object.keys(CONTEXT).map((field) => ({ name: field, column: field, ...(field === 'log_addr' && emitter) })),
    event: {
      name,
      type: 'event',
      anonymous: false,
      inputs: inputs.map((input) => ({
        name: input.name,
        type: input.type,
        indexed: Boolean(input.indexed),
        column: input.name,
      })),
    },
  };
}

/** Its variables are not xrelay's: that database is another, and its `url` takes one URL where ours takes a list. */
export function shovelConfig(chains) {
  const config = {
    pg_url: '$SHOVEL_DATABASE_URL',
    eth_sources: chains.map(({ name, chainId, rpcVariable, pollIntervalMs }) => ({
      name,
      chain_id: chainId,
      url: `$SHOVEL_${rpcVariable}`,
      poll_duration: `${pollIntervalMs}ms`,
      batch_size: 2000,
      concurrency: 4,
    })),
    integrations: chains.flatMap((chain) =>
      STREAMS.filter(({ contract }) => chain.hyperlane[contract]).map((stream) => integration(chain, stream)),
    ),
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}
