import { CONTRACTS, ROUTERS } from '#dist/sandbox/addresses.js';
import { tokenMessenger } from '#dist/sandbox/contracts.js';
import { ROUTES } from './load.js';

const ROUTE_BY_CONTRACT = new Map([
  [ROUTERS.forwarded, 'default'],
  ...Object.entries(ROUTES).flatMap(([name, { contract }]) => (contract ? [[contract, name]] : [])),
]);

/** Gives the USDC that each transaction minted for its recipient, which is net of Circle's fee. */
async function mintsOn({ anvil }) {
  const topics = [tokenMessenger.abi.getEvent('MintAndWithdraw').topicHash];
  const logs = await anvil.rpc('eth_getLogs', { address: CONTRACTS.tokenMessenger, topics, fromBlock: '0x0' });
  return new Map(logs.map((log) => [log.transactionHash, tokenMessenger.abi.parseLog(log).args.amount]));
}

/** Lists a chain's deliveries from its logs alone, each with the fields that the API must show for it. */
export async function deliveriesOn(chain) {
  const minted = await mintsOn(chain);
  const settlements = [...(await chain.audit.settlements('forwarded')), ...(await chain.audit.settlements('spec'))];
  return (await chain.arrivals()).map(({ nonce, caller, txHash }) => {
    const contractRoute = ROUTE_BY_CONTRACT.get(caller);
    const byRouter = settlements.find((settlement) => settlement.nonce === nonce);
    const facts = {
      route: contractRoute ?? 'payouts',
      destinationDomain: chain.domain,
      destinationTxHash: txHash,
      outcome: byRouter?.outcome ?? (contractRoute ? 'executed' : 'minted'),
      amountReceived: String(byRouter?.amount ?? minted.get(txHash)),
    };
    return { nonce, facts };
  });
}
