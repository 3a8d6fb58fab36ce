// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Puts several calls in one transaction: the set-up, several burns, or several settlements.
contract Batch {
    struct Call {
        address to;
        bytes data;
    }

    function execute(Call[] calldata calls) external {
        for (uint256 i; i < calls.length; i++) {
            (bool ok, bytes memory result) = calls[i].to.call(calls[i].data);
            if (ok) continue;
            assembly {
                revert(add(result, 32), mload(result))
            }
        }
    }
}
