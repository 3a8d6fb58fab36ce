// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {RouterBase} from "./RouterBase.sol";

/// The `forwarded` and `spec` ABIs take the same call and differ only in their success event.
abstract contract FeelessRouter is RouterBase {
    struct ForwardParams {
        address fallbackRecipient;
        uint32 remoteDomain;
        bytes32 remoteRecipient;
        uint256 maxFee;
        bytes hookData;
    }

    event FallbackTriggered(address indexed fallbackRecipient, uint256 amount);

    function decodeForwardParams(bytes calldata data) external pure returns (ForwardParams memory) {
        return abi.decode(data, (ForwardParams));
    }

    function receiveAndForward(bytes calldata message, bytes calldata attestation) external {
        Arrival memory arrival = accept(message, attestation);
        if (arrival.hookData.length == 0) return routeToOperator(arrival, EMPTY_HOOK);
        try this.decodeForwardParams(arrival.hookData) returns (ForwardParams memory params) {
            forward(arrival, params);
        } catch {
            routeToOperator(arrival, UNDECODABLE_HOOK);
        }
    }

    function forward(Arrival memory arrival, ForwardParams memory p) private {
        require(p.fallbackRecipient != address(0), "zero fallback");
        if (tryDeposit(arrival.net, p.remoteDomain, p.remoteRecipient, p.maxFee, p.hookData)) {
            emitSuccess(arrival, p);
        } else {
            usdc.transfer(p.fallbackRecipient, arrival.net);
            emit FallbackTriggered(p.fallbackRecipient, arrival.net);
        }
    }

    function emitSuccess(Arrival memory arrival, ForwardParams memory params) internal virtual;
}

contract ForwardedRouter is FeelessRouter {
    event Forwarded(uint32 indexed remoteDomain, bytes32 indexed remoteRecipient, uint256 amount);

    function emitSuccess(Arrival memory arrival, ForwardParams memory params) internal override {
        emit Forwarded(params.remoteDomain, params.remoteRecipient, arrival.net);
    }
}

contract SpecRouter is FeelessRouter {
    event Relayed(uint32 indexed sourceDomain, bytes32 indexed sourceSender, bytes32 indexed nonce, uint256 amount);

    function emitSuccess(Arrival memory arrival, ForwardParams memory) internal override {
        emit Relayed(arrival.sourceDomain, arrival.sourceSender, arrival.nonce, arrival.net);
    }
}

contract RelayFeeRouter is RouterBase {
    struct ForwardParams {
        address fallbackRecipient;
        uint32 remoteDomain;
        bytes32 remoteRecipient;
        uint256 maxFee;
        uint256 relayMaxFee;
        bytes hookData;
    }

    event Relayed(
        uint32 indexed sourceDomain, bytes32 indexed sourceSender, bytes32 indexed nonce, uint256 amount, uint256 relayFee
    );
    event FallbackTriggered(address indexed fallbackRecipient, uint256 amount, uint256 relayFee);

    function decodeForwardParams(bytes calldata data) external pure returns (ForwardParams memory) {
        return abi.decode(data, (ForwardParams));
    }

    function receiveAndForward(bytes calldata message, bytes calldata attestation, uint256 relayFee) external {
        Arrival memory arrival = accept(message, attestation);
        if (arrival.hookData.length == 0) return routeToOperator(arrival, EMPTY_HOOK);
        try this.decodeForwardParams(arrival.hookData) returns (ForwardParams memory params) {
            forward(arrival, params, relayFee);
        } catch {
            routeToOperator(arrival, UNDECODABLE_HOOK);
        }
    }

    function forward(Arrival memory arrival, ForwardParams memory p, uint256 relayFee) private {
        require(p.fallbackRecipient != address(0), "zero fallback");
        require(relayFee <= p.relayMaxFee, "relay fee exceeds max");
        require(arrival.net > relayFee, "relay fee too high");
        if (relayFee > 0) usdc.transfer(msg.sender, relayFee);

        uint256 amount = arrival.net - relayFee;
        if (tryDeposit(amount, p.remoteDomain, p.remoteRecipient, p.maxFee, p.hookData)) {
            emit Relayed(arrival.sourceDomain, arrival.sourceSender, arrival.nonce, amount, relayFee);
        } else {
            usdc.transfer(p.fallbackRecipient, amount);
            emit FallbackTriggered(p.fallbackRecipient, amount, relayFee);
        }
    }
}
