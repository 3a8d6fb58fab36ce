// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {OP_MESSENGER} from "./Interop.sol";

/// Something for an interop message to call.
contract InteropTarget {
    struct Outgoing {
        uint256 destination;
        address target;
        bytes message;
    }

    event Pinged(uint256 indexed tag);

    bool public mended;

    function ping(uint256 tag) external {
        emit Pinged(tag);
    }

    /// Reverts with exactly these bytes, until it is mended.
    function fail(bytes memory data) external view {
        if (mended) return;
        assembly {
            revert(add(data, 32), mload(data))
        }
    }

    function setMended(bool value) external {
        mended = value;
    }

    /// Hashing makes the cost fixed, which a loop on `gasleft` would not be under an estimate.
    function burn(uint256 amount) external pure returns (bytes32 hash) {
        assembly {
            for { let spent := 0 } lt(spent, amount) { spent := add(spent, 6200) } {
                hash := keccak256(0, 32768)
                mstore(0, hash)
            }
        }
    }

    /// Called by a relay, this makes nested messages. Called directly, it makes many roots in one transaction.
    function send(Outgoing[] calldata messages) external {
        for (uint256 i; i < messages.length; i++) {
            OP_MESSENGER.sendMessage(messages[i].destination, messages[i].target, messages[i].message);
        }
    }
}
