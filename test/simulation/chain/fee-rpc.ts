import { WILD_TIP } from '../settings.js';

/** The tip that a block's fee history shows. On a quiet chain one transaction is the median. */
function rewardOf({ uses, prices, strangersTip }, quiet) {
  return strangersTip ?? (quiet ? (uses.find(({ tx }) => !tx.foreign)?.tip ?? 0n) : prices.tip);
}

/** As much of an RpcPool as GasMarket uses. Only the first endpoint gives wild answers. */
export function feeRpc({ faults, settings }, view) {
  const advice = ({ prices }, skip) => (!skip && faults.strikes('wild advice') ? WILD_TIP : prices.tip);
  const methods = {
    eth_maxPriorityFeePerGas: advice,
    eth_gasPrice: (block, skip) => block.prices.baseFee + advice(block, skip),
    eth_feeHistory(head, _skip, [count]) {
      const reward = [];
      for (let block = head; block && reward.length < Number(count); block = block.parent) {
        reward.unshift([rewardOf(block, settings.quiet)]);
      }
      return { baseFeePerGas: [head.prices.baseFee], reward };
    },
  };
  return { call: async (method, params, _schema, skip) => methods[method](view(), skip, params) };
}
