import { indexSettings, type NamedDeployment } from '../../../domain/hyperlane/registry.js';

/** Says how many RPC URLs each chain has, and whether it has a WebSocket URL too. */
export interface ShovelEndpoints {
  urls: number;
  ws: boolean;
}

const plain = (type: string, name: string) => ({ name, type, indexed: false, column: name });
const indexed = (type: string, name: string) => ({ ...plain(type, name), indexed: true });

/** Each input is named for the column that keeps it. */
const STREAMS = [
  {
    name: 'mailbox_dispatch',
    table: 'hl_dispatch_raw',
    contract: 'mailbox',
    event: 'Dispatch',
    inputs: [
      indexed('address', 'sender'),
      indexed('uint32', 'destination'),
      indexed('bytes32', 'recipient'),
      plain('bytes', 'message'),
    ],
  },
  {
    name: 'mailbox_process',
    table: 'hl_delivery_raw',
    contract: 'mailbox',
    event: 'ProcessId',
    inputs: [indexed('bytes32', 'msg_id')],
  },
  {
    name: 'igp_payment',
    table: 'hl_gas_payment_raw',
    contract: 'interchainGasPaymaster',
    event: 'GasPayment',
    inputs: [
      indexed('bytes32', 'msg_id'),
      indexed('uint32', 'destination'),
      plain('uint256', 'gas_amount'),
      plain('uint256', 'payment'),
    ],
  },
  {
    name: 'merkle_insert',
    table: 'hl_merkle_insert_raw',
    contract: 'merkleTreeHook',
    event: 'InsertedIntoTree',
    inputs: [plain('bytes32', 'msg_id'), plain('uint32', 'leaf_index')],
  },
] as const;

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

/** Shovel's variables are not xrelay's: its database is another, and each variable takes one URL, not a list. */
export function shovelConfig(chains: NamedDeployment[], endpoints: ShovelEndpoints): string {
  const config = {
    pg_url: '$SHOVEL_DATABASE_URL',
    eth_sources: chains.map((chain) => source(chain, endpoints)),
    integrations: chains.flatMap((chain) =>
      STREAMS.filter(({ contract }) => chain[contract]).map((stream) => integration(chain, stream)),
    ),
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}

function source(chain: NamedDeployment, { urls, ws }: ShovelEndpoints) {
  const { variablePrefix, pollIntervalMs } = indexSettings(chain);
  const first = `$SHOVEL_${variablePrefix}_RPC`;
  const others = Array.from({ length: urls - 1 }, (_, index) => `${first}_${index + 2}`);
  return {
    name: chain.name,
    chain_id: chain.chainId,
    // Shovel's `url` takes only a string. The key for a list is `urls`.
    ...(urls === 1 ? { url: first } : { urls: [first, ...others] }),
    ...(ws && { ws_url: `$SHOVEL_${variablePrefix}_WS` }),
    poll_duration: `${pollIntervalMs}ms`,
    batch_size: 2000,
    concurrency: 4,
  };
}

function integration(chain: NamedDeployment, { name, table, contract, event, inputs }: (typeof STREAMS)[number]) {
  const columns = [
    ...inputs.map((input) => ({ name: input.name, type: input.type.startsWith('uint') ? 'numeric' : 'bytea' })),
    ...Object.entries(CONTEXT).map(([column, type]) => ({ name: column, type })),
  ];
  // Anyone can emit an event of the same signature.
  const emitter = { filter_op: 'contains', filter_arg: [chain[contract]] };
  return {
    name: `${name}_${chain.name}`,
    enabled: true,
    // Shovel takes a start of 0 to mean the head, and the genesis block has no logs.
    sources: [{ name: chain.name, start: Math.max(1, indexSettings(chain).startBlock) }],
    table: { name: table, columns },
    block: Object.keys(CONTEXT).map((field) => ({ name: field, column: field, ...(field === 'log_addr' && emitter) })),
    event: { name: event, type: 'event', anonymous: false, inputs },
  };
}
