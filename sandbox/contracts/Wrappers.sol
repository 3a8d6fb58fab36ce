// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Message, toAddress} from "./Message.sol";
import {Transmitter} from "./Transmitter.sol";

/// A wrapper that does all or nothing: it receives a burn and credits the account that the hookData names.
contract Vault {
    using Message for bytes;

    Transmitter private transmitter;
    mapping(address => uint256) public credited;
    /// The sandbox writes these switches straight to storage.
    uint256 public closed;
    uint256 public gasNeeded;
    /// With this set, the vault catches the transmitter's failure and returns as if all were well.
    uint256 public swallows;

    event Credited(address indexed account, uint256 amount);

    function initialize(Transmitter local) external {
        transmitter = local;
    }

    function settle(bytes calldata message, bytes calldata attestation) external {
        if (swallows != 0) {
            try transmitter.receiveMessage(message, attestation) {} catch { return; }
        } else {
            transmitter.receiveMessage(message, attestation);
        }
        require(closed == 0, "Vault: closed");
        burnGas(gasNeeded);
        bytes calldata body = message.body();
        bytes calldata hookData = body.hookData();
        address account = hookData.length == 32 ? toAddress(bytes32(hookData)) : toAddress(body.messageSender());
        credited[account] += body.amount() - body.feeExecuted();
        emit Credited(account, body.amount() - body.feeExecuted());
    }
}

/// Stands in for Circle's CCTPHookWrapper. Only its owner may call it, and a hook that fails is swallowed.
contract HookWrapper {
    using Message for bytes;

    Transmitter private transmitter;
    address public owner;

    function initialize(Transmitter local, address firstOwner) external {
        transmitter = local;
        owner = firstOwner;
    }

    function relay(bytes calldata message, bytes calldata attestation)
        external
        returns (bool relaySuccess, bool hookSuccess, bytes memory hookReturnData)
    {
        require(msg.sender == owner, "Ownable: caller is not the owner");
        require(message.version() == Message.VERSION, "Invalid message version");
        require(message.body().version() == Message.VERSION, "Invalid message body version");
        relaySuccess = transmitter.receiveMessage(message, attestation);
        bytes calldata hookData = message.body().hookData();
        if (hookData.length >= 20) (hookSuccess, hookReturnData) = address(bytes20(hookData[:20])).call(hookData[20:]);
    }
}

/// What a hook calls. It counts its runs, since a receipt of the wrapper cannot show them.
contract HookTarget {
    mapping(bytes32 => uint256) public runs;
    uint256 public closed;

    function run(bytes32 tag, uint256 gasNeeded) external {
        require(closed == 0, "Target: closed");
        burnGas(gasNeeded);
        runs[tag] += 1;
    }
}

function burnGas(uint256 amount) view {
    uint256 start = gasleft();
    while (start - gasleft() < amount) {}
}
