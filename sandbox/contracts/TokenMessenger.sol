// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Message, toAddress, toBytes32} from "./Message.sol";
import {MessageHandler, Transmitter} from "./Transmitter.sol";
import {Usdc} from "./Usdc.sol";

/// Stands in for TokenMinterV2's getters and switches. The messenger does the minting itself.
contract TokenMinter {
    bool public paused;
    mapping(address => uint256) public burnLimitsPerMessage;
    address private usdc;

    function initialize(address token) external {
        usdc = token;
        burnLimitsPerMessage[token] = 10_000_000e6;
    }

    function getLocalToken(uint32, bytes32) external view returns (address) {
        return usdc;
    }
}

/// Stands in for TokenMessengerV2. Like the real one, it has the same address on every chain.
contract TokenMessenger is MessageHandler {
    using Message for bytes;

    struct Burn {
        uint256 amount;
        uint32 domain;
        bytes32 mintRecipient;
        address token;
        bytes32 caller;
        uint256 maxFee;
        uint32 minFinality;
        bytes hookData;
    }

    Transmitter public localMessageTransmitter;
    Usdc public usdc;
    mapping(bytes32 => bool) public isRemoteUsdc;
    /// On Arbitrum `block.number` is Ethereum's height. When this is not zero, it stands for that height.
    uint256 public parentBlock;
    address public feeRecipient;
    TokenMinter public localMinter;

    event DepositForBurn(
        address indexed burnToken,
        uint256 amount,
        address indexed depositor,
        bytes32 mintRecipient,
        uint32 destinationDomain,
        bytes32 destinationTokenMessenger,
        bytes32 destinationCaller,
        uint256 maxFee,
        uint32 indexed minFinalityThreshold,
        bytes hookData
    );
    event MintAndWithdraw(address indexed mintRecipient, uint256 amount, address indexed mintToken, uint256 feeCollected);

    function initialize(Transmitter transmitter, TokenMinter minter, Usdc localToken, address[] calldata remoteTokens, address feeWallet)
        external
    {
        localMinter = minter;
        minter.initialize(address(localToken));
        localMessageTransmitter = transmitter;
        usdc = localToken;
        for (uint256 i; i < remoteTokens.length; i++) isRemoteUsdc[toBytes32(remoteTokens[i])] = true;
        feeRecipient = feeWallet;
    }

    function depositForBurn(
        uint256 amount,
        uint32 domain,
        bytes32 mintRecipient,
        address token,
        bytes32 caller,
        uint256 maxFee,
        uint32 minFinality
    ) external {
        deposit(Burn(amount, domain, mintRecipient, token, caller, maxFee, minFinality, ""));
    }

    function depositForBurnWithHook(
        uint256 amount,
        uint32 domain,
        bytes32 mintRecipient,
        address token,
        bytes32 caller,
        uint256 maxFee,
        uint32 minFinality,
        bytes memory hookData
    ) external {
        require(hookData.length > 0, "Hook data is empty");
        deposit(Burn(amount, domain, mintRecipient, token, caller, maxFee, minFinality, hookData));
    }

    function handleReceiveMessage(bytes32 sender, uint32 finality, bytes calldata body) external {
        require(msg.sender == address(localMessageTransmitter), "Invalid message transmitter");
        require(sender == toBytes32(address(this)), "Remote TokenMessenger unsupported");
        require(finality >= 500, "Unsupported finality threshold");
        require(body.length >= Message.BURN_LENGTH, "Invalid burn message: too short");
        require(body.version() == Message.VERSION, "Invalid message body version");
        uint256 expiry = body.expirationBlock();
        require(expiry == 0 || expiry > (parentBlock == 0 ? block.number : parentBlock), "Message expired and must be re-signed");
        uint256 fee = body.feeExecuted();
        require(fee == 0 || fee < body.amount(), "Fee equals or exceeds amount");
        require(fee <= body.maxFee(), "Fee exceeds max fee");
        require(isRemoteUsdc[body.burnToken()], "Mint token not supported");
        mint(toAddress(body.mintRecipient()), body.amount() - fee, fee);
    }

    function mint(address recipient, uint256 net, uint256 fee) private {
        require(!localMinter.paused(), "Pausable: paused");
        usdc.mint(recipient, net);
        if (fee > 0) usdc.mint(feeRecipient, fee);
        emit MintAndWithdraw(recipient, net, address(usdc), fee);
    }

    function deposit(Burn memory b) private {
        require(b.amount > 0, "Amount must be nonzero");
        require(b.mintRecipient != 0, "Mint recipient must be nonzero");
        require(b.maxFee < b.amount, "Max fee must be less than amount");
        require(b.token == address(usdc), "Burn token not supported");
        require(b.amount <= localMinter.burnLimitsPerMessage(b.token), "Burn amount exceeds per tx limit");
        usdc.transferFrom(msg.sender, address(this), b.amount);
        usdc.burn(b.amount);

        bytes32 peer = toBytes32(address(this));
        localMessageTransmitter.sendMessage(b.domain, peer, b.caller, b.minFinality, encode(b));
        emit DepositForBurn(
            b.token, b.amount, msg.sender, b.mintRecipient, b.domain, peer, b.caller, b.maxFee, b.minFinality, b.hookData
        );
    }

    /// feeExecuted and expirationBlock stay zero: Iris fills them in.
    function encode(Burn memory b) private view returns (bytes memory) {
        bytes memory words = abi.encode(b.token, b.mintRecipient, b.amount, msg.sender, b.maxFee, 0, 0);
        return abi.encodePacked(Message.VERSION, words, b.hookData);
    }
}
