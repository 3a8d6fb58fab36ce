// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Message, toAddress, toBytes32} from "./Message.sol";

interface MessageHandler {
    function handleReceiveMessage(bytes32 sender, uint32 finality, bytes calldata body) external;
}

/// Stands in for MessageTransmitterV2, with its checks in its order.
contract Transmitter {
    using Message for bytes;

    uint256 public constant signatureThreshold = 2;

    bool public paused;
    mapping(address => bool) public isEnabledAttester;
    mapping(bytes32 => uint256) public usedNonces;
    uint32 public localDomain;

    event MessageSent(bytes message);
    event MessageReceived(
        address indexed caller,
        uint32 sourceDomain,
        bytes32 indexed nonce,
        bytes32 sender,
        uint32 indexed finalityThresholdExecuted,
        bytes messageBody
    );

    function initialize(uint32 domain, address[] calldata attesters) external {
        localDomain = domain;
        usedNonces[0] = 1;
        for (uint256 i; i < attesters.length; i++) isEnabledAttester[attesters[i]] = true;
    }

    /// The nonce and the executed finality stay zero: Iris fills them in.
    function sendMessage(uint32 domain, bytes32 recipient, bytes32 caller, uint32 minFinality, bytes memory body)
        external
    {
        require(!paused, "Pausable: paused");
        require(domain != localDomain, "Domain is local domain");
        bytes memory route = abi.encodePacked(Message.VERSION, localDomain, domain, bytes32(0), toBytes32(msg.sender));
        emit MessageSent(abi.encodePacked(route, recipient, caller, minFinality, uint32(0), body));
    }

    function receiveMessage(bytes calldata message, bytes calldata attestation) external returns (bool) {
        require(!paused, "Pausable: paused");
        checkSignatures(keccak256(message), attestation);
        checkHeader(message);
        deliver(message);
        return true;
    }

    function checkSignatures(bytes32 digest, bytes calldata attestation) private view {
        require(attestation.length == 65 * signatureThreshold, "Invalid attestation length");
        address previous;
        for (uint256 i; i < signatureThreshold; i++) {
            bytes calldata part = attestation[65 * i:65 * (i + 1)];
            address signer = ecrecover(digest, uint8(part[64]), bytes32(part[0:32]), bytes32(part[32:64]));
            require(signer > previous, "Invalid signature order or dupe");
            require(isEnabledAttester[signer], "Invalid signature: not attester");
            previous = signer;
        }
    }

    function checkHeader(bytes calldata message) private view {
        require(message.length >= Message.HEADER_LENGTH, "Invalid message: too short");
        require(message.destinationDomain() == localDomain, "Invalid destination domain");
        bytes32 caller = message.destinationCaller();
        require(caller == 0 || caller == toBytes32(msg.sender), "Invalid caller for message");
        require(message.version() == Message.VERSION, "Invalid message version");
        require(usedNonces[message.nonce()] == 0, "Nonce already used");
    }

    function deliver(bytes calldata message) private {
        bytes32 nonce = message.nonce();
        bytes32 sender = message.sender();
        uint32 finality = message.finalityExecuted();
        usedNonces[nonce] = 1;
        MessageHandler(toAddress(message.recipient())).handleReceiveMessage(sender, finality, message.body());
        emit MessageReceived(msg.sender, message.sourceDomain(), nonce, sender, finality, message.body());
    }
}
