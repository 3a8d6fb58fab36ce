// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Usdc} from "./Usdc.sol";

/// Stands in for xReserve, and keeps what is deposited. Routers swallow its errors, so their names are its own.
contract XReserve {
    bool public paused;
    mapping(uint32 => bool) public isRemoteDomainRegistered;
    mapping(uint32 => bool) public domainDepositsPaused;
    address public usdc;

    event DepositedToRemote(
        address indexed localToken,
        uint256 value,
        address indexed localDepositor,
        bytes32 indexed remoteRecipient,
        uint32 remoteDomain,
        bytes32 remoteToken,
        uint256 maxFee,
        bytes hookData
    );

    error EnforcedPause();
    error ZeroValue();
    error DomainDepositsPaused(uint32 domain);
    error RemoteDomainNotRegistered(uint32 domain);
    error UnsupportedToken(address token);

    function initialize(address token, uint32 remoteDomain) external {
        usdc = token;
        isRemoteDomainRegistered[remoteDomain] = true;
    }

    function depositToRemote(
        uint256 value,
        uint32 domain,
        bytes32 recipient,
        address token,
        uint256 maxFee,
        bytes memory hookData
    ) external {
        if (paused) revert EnforcedPause();
        if (value == 0) revert ZeroValue();
        if (domainDepositsPaused[domain]) revert DomainDepositsPaused(domain);
        if (!isRemoteDomainRegistered[domain]) revert RemoteDomainNotRegistered(domain);
        if (token != usdc) revert UnsupportedToken(token);

        Usdc(token).transferFrom(msg.sender, address(this), value);
        emit DepositedToRemote(token, value, msg.sender, recipient, domain, "remote USDC", maxFee, hookData);
        spendGas();
    }

    /// Brings a forward to the real cost, so that an estimate taken during a pause is too low for one.
    /// Growing memory costs about 100k gas here, yet takes the node microseconds and leaves no state behind.
    function spendGas() private pure {
        assembly {
            if mload(208000) { revert(0, 0) }
        }
    }
}
