// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Message, toBytes32} from "./Message.sol";
import {Transmitter} from "./Transmitter.sol";
import {Usdc} from "./Usdc.sol";
import {XReserve} from "./XReserve.sol";

/// What the router does in all three of its ABIs: receive the mint once, and hand what it cannot read to the operator.
abstract contract RouterBase {
    using Message for bytes;

    uint8 internal constant EMPTY_HOOK = 1;
    uint8 internal constant UNDECODABLE_HOOK = 2;

    struct Arrival {
        bytes32 transferId;
        uint32 sourceDomain;
        bytes32 sourceSender;
        bytes32 nonce;
        uint256 net;
        bytes hookData;
    }

    mapping(bytes32 => bool) public settledTransfers;
    Transmitter public transmitter;
    XReserve public xReserve;
    Usdc public usdc;
    address public operatorWallet;

    event OperatorRouted(bytes32 indexed transferId, bytes32 indexed nonce, uint256 amount, uint8 reason);
    event RecoveredFromConsumedNonce(bytes32 indexed nonce, uint256 amount);

    function initialize(Transmitter transmitter_, XReserve xReserve_, Usdc usdc_, address operator) external {
        transmitter = transmitter_;
        xReserve = xReserve_;
        usdc = usdc_;
        operatorWallet = operator;
        usdc_.approve(address(xReserve_), type(uint256).max);
    }

    function accept(bytes calldata message, bytes calldata attestation) internal returns (Arrival memory arrival) {
        arrival = inspect(message);
        collect(arrival, message, attestation);
        settledTransfers[arrival.transferId] = true;
    }

    function routeToOperator(Arrival memory arrival, uint8 reason) internal {
        usdc.transfer(operatorWallet, arrival.net);
        emit OperatorRouted(arrival.transferId, arrival.nonce, arrival.net, reason);
    }

    function tryDeposit(uint256 value, uint32 domain, bytes32 recipient, uint256 maxFee, bytes memory hookData)
        internal
        returns (bool)
    {
        try xReserve.depositToRemote(value, domain, recipient, address(usdc), maxFee, hookData) {
            return true;
        } catch {
            return false;
        }
    }

    function inspect(bytes calldata message) private view returns (Arrival memory arrival) {
        bytes32 self = toBytes32(address(this));
        require(message.length >= Message.HEADER_LENGTH + Message.BURN_LENGTH, "message too short");
        require(message.destinationDomain() == 0, "invalid destinationDomain");
        require(message.destinationCaller() == 0 || message.destinationCaller() == self, "invalid destinationCaller");

        arrival.sourceDomain = message.sourceDomain();
        arrival.nonce = message.nonce();
        arrival.transferId = keccak256(abi.encodePacked(arrival.sourceDomain, arrival.nonce));
        require(!settledTransfers[arrival.transferId], "transfer settled");

        bytes calldata burn = message.body();
        require(burn.mintRecipient() == self, "invalid mintRecipient");
        require(burn.amount() > burn.feeExecuted(), "invalid fee");
        arrival.sourceSender = burn.messageSender();
        arrival.net = burn.amount() - burn.feeExecuted();
        arrival.hookData = burn.hookData();
    }

    function collect(Arrival memory arrival, bytes calldata message, bytes calldata attestation) private {
        uint256 held = usdc.balanceOf(address(this));
        try transmitter.receiveMessage(message, attestation) returns (bool received) {
            require(received, "receive failed");
            uint256 balance = usdc.balanceOf(address(this));
            require(balance >= held, "balance mismatch");
            require(balance - held == arrival.net, "mint mismatch");
        } catch Error(string memory reason) {
            require(keccak256(bytes(reason)) == keccak256("Nonce already used"), "receive reverted");
            require(transmitter.usedNonces(arrival.nonce) == 1, "nonce not used");
            require(held >= arrival.net, "insufficient recovered");
            emit RecoveredFromConsumedNonce(arrival.nonce, arrival.net);
        } catch {
            revert("receive reverted");
        }
    }
}
