module.exports = {
  // Hardhat would otherwise write a cache beside this file.
  paths: { root: process.env.HOME },
  networks: {
    hardhat: {
      chainId: Number(process.env.CHAIN_ID),
      // A real node answers with the hash of a transaction that reverts, and not with an error.
      throwOnTransactionFailures: false,
      // The tests mine many blocks in a second, and the chain's clock must not run ahead.
      allowBlocksWithSameTimestamp: true,
    },
  },
};
