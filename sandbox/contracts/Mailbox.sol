// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Stands in for Hyperlane's Mailbox: its events and message format, with no hooks, security module or recipient call.
contract Mailbox {
    uint8 private constant VERSION = 3;

    uint32 public nonce;
    mapping(bytes32 => bool) public delivered;

    event Dispatch(address indexed sender, uint32 indexed destination, bytes32 indexed recipient, bytes message);
    event DispatchId(bytes32 indexed messageId);
    event Process(uint32 indexed origin, bytes32 indexed sender, address indexed recipient);
    event ProcessId(bytes32 indexed messageId);

    function localDomain() public view returns (uint32) {
        return uint32(block.chainid);
    }

    function dispatch(uint32 destination, bytes32 recipient, bytes calldata body) external returns (bytes32 id) {
        bytes32 sender = bytes32(uint256(uint160(msg.sender)));
        bytes memory message = abi.encodePacked(VERSION, nonce++, localDomain(), sender, destination, recipient, body);
        id = keccak256(message);
        emit Dispatch(msg.sender, destination, recipient, message);
        emit DispatchId(id);
    }

    function process(bytes calldata, bytes calldata message) external {
        bytes32 id = keccak256(message);
        require(uint32(bytes4(message[41:45])) == localDomain(), "Mailbox: unexpected destination");
        require(!delivered[id], "Mailbox: already delivered");
        delivered[id] = true;
        emit Process(uint32(bytes4(message[5:9])), bytes32(message[9:41]), address(bytes20(message[57:77])));
        emit ProcessId(id);
    }
}
