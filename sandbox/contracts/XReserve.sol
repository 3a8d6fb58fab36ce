// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Usdc} from "./Usdc.sol";

/// Stands in for Circle's GatewayWallet, which xReserve deposits into. Here it only accepts or refuses.
contract Gateway {
    bool public paused;
    mapping(address => bool) public isDenylisted;

    function deposit() external view {
        require(!paused && !isDenylisted[msg.sender]);
    }
}

/// Stands in for a remote domain's hook executor, which uses the gas that the sandbox sets.
contract HookExecutor {
    uint256 public gasNeeded;

    function execute() external view {
        for (uint256 start = gasleft(); start - gasleft() < gasNeeded;) {}
    }
}

/// Stands in for xReserve, and keeps what is deposited. Routers swallow its errors, so their names are its own.
contract XReserve {
    bool public paused;
    mapping(uint32 => bool) public isRemoteDomainRegistered;
    mapping(uint32 => bool) public domainDepositsPaused;
    address public usdc;
    Gateway public gatewayWallet;
    mapping(uint32 => bool) private lacksToken;
    mapping(uint32 => HookExecutor) public getRemoteDomainHookExecutor;
    mapping(uint32 => mapping(bytes32 => bool)) public isBlocklisted;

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
    error Blocklisted(bytes32 recipient);

    function initialize(address token, Gateway gateway, uint32 remoteDomain) external {
        usdc = token;
        gatewayWallet = gateway;
        isRemoteDomainRegistered[remoteDomain] = true;
    }

    function getRemoteToken(uint32 domain, address token) public view returns (bytes32) {
        return token == usdc && isRemoteDomainRegistered[domain] && !lacksToken[domain] ? bytes32("remote USDC") : bytes32(0);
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
        if (getRemoteToken(domain, token) == 0) revert UnsupportedToken(token);
        if (isBlocklisted[domain][recipient]) revert Blocklisted(recipient);
        gatewayWallet.deposit();

        Usdc(token).transferFrom(msg.sender, address(this), value);
        emit DepositedToRemote(token, value, msg.sender, recipient, domain, "remote USDC", maxFee, hookData);
        spendGas();
        if (address(getRemoteDomainHookExecutor[domain]) != address(0)) getRemoteDomainHookExecutor[domain].execute();
    }

    /// Brings a forward to the real cost, so that an estimate taken during a pause is too low for one.
    /// Growing memory costs about 85k gas here, yet takes the node microseconds and leaves no state behind.
    function spendGas() private pure {
        assembly {
            if mload(186000) { revert(0, 0) }
        }
    }
}
