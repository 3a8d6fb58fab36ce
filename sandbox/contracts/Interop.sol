// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

// What the stand-ins need of the OP predeploys.

struct Identifier {
    address origin;
    uint256 blockNumber;
    uint256 logIndex;
    uint256 timestamp;
    uint256 chainId;
}

interface Inbox {
    function validateMessage(Identifier calldata id, bytes32 payloadHash) external;
}

interface Messenger {
    function sendMessage(uint256 destination, address target, bytes calldata message) external returns (bytes32);
    function relayMessage(Identifier calldata id, bytes calldata sentMessage) external payable returns (bytes memory);
    function messageNonce() external view returns (uint256);
    function sentMessages(uint256 nonce) external view returns (bytes32);
}

Inbox constant OP_INBOX = Inbox(0x4200000000000000000000000000000000000022);
Messenger constant OP_MESSENGER = Messenger(0x4200000000000000000000000000000000000023);
