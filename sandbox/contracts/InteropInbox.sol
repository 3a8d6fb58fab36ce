// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Identifier} from "./Interop.sol";

/// A stand-in for OP's CrossL2Inbox. It takes every log on trust, and does not look at the access list.
contract InteropInbox {
    event ExecutingMessage(bytes32 indexed msgHash, Identifier id);

    function validateMessage(Identifier calldata id, bytes32 msgHash) external {
        emit ExecutingMessage(msgHash, id);
    }
}
