// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Identifier, OP_INBOX} from "./Interop.sol";

/// A stand-in for OP's L2ToL2CrossDomainMessenger, with its events and message hash. It has no resend.
contract InteropMessenger {
    event SentMessage(
        uint256 indexed destination, address indexed target, uint256 indexed messageNonce, address sender, bytes message
    );
    event RelayedMessage(
        uint256 indexed source, uint256 indexed messageNonce, bytes32 indexed messageHash, bytes32 returnDataHash
    );

    error EventPayloadNotSentMessage();
    error IdOriginNotL2ToL2CrossDomainMessenger();
    error MessageAlreadyRelayed();
    error MessageDestinationNotRelayChain();

    uint256 public messageNonce;
    mapping(uint256 => bytes32) public sentMessages;
    mapping(bytes32 => bool) public successfulMessages;

    function sendMessage(uint256 destination, address target, bytes calldata message) external returns (bytes32 hash) {
        uint256 nonce = messageNonce++;
        hash = keccak256(abi.encode(destination, block.chainid, nonce, msg.sender, target, message));
        sentMessages[nonce] = hash;
        emit SentMessage(destination, target, nonce, msg.sender, message);
    }

    function relayMessage(Identifier calldata id, bytes calldata payload) external payable returns (bytes memory result) {
        if (id.origin != address(this)) revert IdOriginNotL2ToL2CrossDomainMessenger();
        if (bytes32(payload[:32]) != SentMessage.selector) revert EventPayloadNotSentMessage();
        OP_INBOX.validateMessage(id, keccak256(payload));
        (bytes32 hash, uint256 nonce, address target, bytes memory message) = open(id.chainId, payload);
        if (successfulMessages[hash]) revert MessageAlreadyRelayed();
        successfulMessages[hash] = true;
        result = deliver(target, message);
        emit RelayedMessage(id.chainId, nonce, hash, keccak256(result));
    }

    function open(uint256 source, bytes calldata payload)
        private
        view
        returns (bytes32 hash, uint256 nonce, address target, bytes memory message)
    {
        uint256 destination;
        address sender;
        (destination, target, nonce) = abi.decode(payload[32:128], (uint256, address, uint256));
        (sender, message) = abi.decode(payload[128:], (address, bytes));
        if (destination != block.chainid) revert MessageDestinationNotRelayChain();
        hash = keccak256(abi.encode(destination, source, nonce, sender, target, message));
    }

    function deliver(address target, bytes memory message) private returns (bytes memory) {
        (bool ok, bytes memory result) = target.call{value: msg.value}(message);
        if (ok) return result;
        assembly {
            revert(add(result, 32), mload(result))
        }
    }
}
