// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Stands in for a Chainlink feed of a gas token's price in dollars. The sandbox writes its answer straight to storage.
contract PriceFeed {
    uint8 public constant decimals = 8;
    int256 private answer;
    /// Zero stands for an answer that is always fresh.
    uint256 private updatedAt;
    bool private broken;

    function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80) {
        require(!broken, "No data present");
        uint256 time = updatedAt == 0 ? block.timestamp : updatedAt;
        return (1, answer, time, time, 1);
    }
}
