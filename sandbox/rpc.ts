export class RpcError extends Error {
  constructor(
    message: string,
    readonly code: number,
    /** A revert's raw data. */
    readonly data: string | undefined,
  ) {
    super(message);
  }
}

export interface RpcLog {
  address: string;
  topics: string[];
  data: string;
  blockNumber: string;
  transactionHash: string;
  /** The log's place in its block, not in its receipt. */
  logIndex: string;
}

export interface RpcReceipt {
  transactionHash: string;
  blockNumber: string;
  from: string;
  status: string;
  gasUsed: string;
  effectiveGasPrice: string;
  logs: RpcLog[];
}

export interface RpcTransaction {
  hash: string;
  from: string;
  to: string | null;
  nonce: string;
  input: string;
  gas: string;
  maxFeePerGas?: string;
  maxPriorityFeePerGas?: string;
}

interface Reply<T> {
  result: T;
  error?: { code: number; message: string; data?: string };
}

/** One JSON-RPC call, with none of a provider's caching, batching or polling. */
export async function callRpc<T>(url: string, method: string, params: unknown[]): Promise<T> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
  });
  const { result, error } = (await response.json()) as Reply<T>;
  if (error) throw new RpcError(`${method}: ${error.message}`, error.code, error.data);
  return result;
}
