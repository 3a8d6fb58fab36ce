// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// A stand-in for OP's Drippie with CheckBalanceLow built in. A relayer sees the same calls and `DripExecuted`, but a
/// drip is made by `add`, which is open to anyone, and has no interval.
contract Drippie {
    struct Drip {
        address wallet;
        uint256 threshold;
        uint256 amount;
    }

    event DripExecuted(string indexed nameref, string name, address executor, uint256 timestamp);

    mapping(string => Drip) private drips;

    function add(string calldata name, Drip calldata terms) external {
        drips[name] = terms;
    }

    /// Like the real one, it says no by reverting.
    function executable(string calldata name) public view returns (bool) {
        require(drips[name].wallet.balance < drips[name].threshold, "the drip is not due");
        return true;
    }

    function drip(string calldata name) external {
        executable(name);
        (bool ok,) = drips[name].wallet.call{value: drips[name].amount}("");
        require(ok, "the drip was not paid");
        emit DripExecuted(name, name, msg.sender, block.timestamp);
    }
}
