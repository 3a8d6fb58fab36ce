// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Identifier, OP_INBOX, OP_MESSENGER} from "./Interop.sol";

/// A stand-in for OP's experimental gas tank, written to its published ABI. It must have one address on every chain.
contract GasTank {
    struct Withdrawal {
        uint256 timestamp;
        uint256 amount;
    }

    event Deposit(address indexed gasProvider, uint256 amount);
    event AuthorizedClaims(address indexed gasProvider, bytes32[] messageHashes);
    event RelayedMessageGasReceipt(
        bytes32 indexed messageHash,
        address indexed relayer,
        address gasProvider,
        uint256 gasProviderChainID,
        uint256 relayCost,
        bytes32[] nestedMessageHashes
    );
    event Claimed(
        bytes32 indexed messageHash,
        address indexed relayer,
        address indexed gasProvider,
        address claimer,
        uint256 relayCost,
        uint256 claimCost
    );
    event WithdrawalInitiated(address indexed from, uint256 amount);
    event WithdrawalFinalized(address indexed from, address indexed to, uint256 amount);

    error AlreadyClaimed();
    error InsufficientBalance();
    error InvalidChainID();
    error InvalidLength();
    error InvalidOrigin();
    error InvalidPayload();
    error MessageNotAuthorized();
    error WithdrawPending();

    address public constant MESSENGER = address(OP_MESSENGER);
    address public constant GAS_PRICE_ORACLE = 0x420000000000000000000000000000000000000F;
    uint256 public constant WITHDRAWAL_DELAY = 7 days;

    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(bytes32 => bool)) public authorizedMessages;
    mapping(bytes32 => bool) public claimed;
    mapping(address => Withdrawal) public withdrawals;

    function deposit(address to) external payable {
        balanceOf[to] += msg.value;
        emit Deposit(to, msg.value);
    }

    function authorizeClaim(bytes32[] calldata messageHashes) external {
        authorize(msg.sender, messageHashes);
    }

    /// A new request replaces the old one.
    function initiateWithdrawal(uint256 amount) external {
        withdrawals[msg.sender] = Withdrawal(block.timestamp, amount);
        emit WithdrawalInitiated(msg.sender, amount);
    }

    function finalizeWithdrawal(address to) external {
        Withdrawal memory asked = withdrawals[msg.sender];
        if (block.timestamp < asked.timestamp + WITHDRAWAL_DELAY) revert WithdrawPending();
        uint256 amount = asked.amount < balanceOf[msg.sender] ? asked.amount : balanceOf[msg.sender];
        delete withdrawals[msg.sender];
        balanceOf[msg.sender] -= amount;
        pay(to, amount);
        emit WithdrawalFinalized(msg.sender, to, amount);
    }

    /// Neither the balance nor the authorization is checked here: they may be on another chain.
    function relayMessage(
        Identifier calldata id,
        bytes calldata sentMessage,
        address gasProvider,
        uint256 gasProviderChainID
    ) external returns (uint256 relayCost, bytes32[] memory nestedMessageHashes) {
        uint256 gasAtStart = gasleft();
        bytes32 messageHash = hashOf(id.chainId, sentMessage);
        nestedMessageHashes = relay(id, sentMessage);
        relayCost = block.basefee * (gasAtStart - gasleft() + 35_480 + 417 * nestedMessageHashes.length) + l1Fee();
        emit RelayedMessageGasReceipt(
            messageHash, msg.sender, gasProvider, gasProviderChainID, relayCost, nestedMessageHashes
        );
    }

    function claim(Identifier calldata id, bytes calldata payload) external {
        if (id.origin != address(this)) revert InvalidOrigin();
        OP_INBOX.validateMessage(id, keccak256(payload));
        (bytes32 messageHash, address relayer, address provider, uint256 chainId, uint256 relayCost, bytes32[] memory nested)
        = decodeGasReceiptPayload(payload);
        if (chainId != block.chainid) revert InvalidChainID();
        if (!authorizedMessages[provider][messageHash]) revert MessageNotAuthorized();
        if (claimed[messageHash]) revert AlreadyClaimed();
        if (balanceOf[provider] < relayCost) revert InsufficientBalance();

        claimed[messageHash] = true;
        if (nested.length > 0) authorize(provider, nested);
        uint256 claimCost = simulateClaimOverhead(nested.length, block.basefee) + l1Fee();
        // As in the real tank, a balance that covers only the relay underflows.
        balanceOf[provider] -= relayCost + claimCost;
        pay(relayer, relayCost);
        pay(msg.sender, claimCost);
        emit Claimed(messageHash, relayer, provider, msg.sender, relayCost, claimCost);
    }

    function simulateClaimOverhead(uint256 numHashes, uint256 baseFee) public pure returns (uint256) {
        if (numHashes < 3) return [uint256(300_450), 335_500, 370_300][numHashes] * baseFee;
        return (301_000 + 34_822 * numHashes + (numHashes * numHashes) / 2048) * baseFee;
    }

    function decodeGasReceiptPayload(bytes calldata payload)
        public
        pure
        returns (
            bytes32 messageHash,
            address relayer,
            address gasProvider,
            uint256 gasProviderChainID,
            uint256 relayCost,
            bytes32[] memory nestedMessageHashes
        )
    {
        if (payload.length < 96) revert InvalidLength();
        if (bytes32(payload[:32]) != RelayedMessageGasReceipt.selector) revert InvalidPayload();
        (messageHash, relayer) = abi.decode(payload[32:96], (bytes32, address));
        (gasProvider, gasProviderChainID, relayCost, nestedMessageHashes) =
            abi.decode(payload[96:], (address, uint256, uint256, bytes32[]));
    }

    function relay(Identifier calldata id, bytes calldata sentMessage) private returns (bytes32[] memory nested) {
        uint256 firstNonce = OP_MESSENGER.messageNonce();
        OP_MESSENGER.relayMessage(id, sentMessage);
        nested = new bytes32[](OP_MESSENGER.messageNonce() - firstNonce);
        for (uint256 i; i < nested.length; i++) nested[i] = OP_MESSENGER.sentMessages(firstNonce + i);
    }

    function hashOf(uint256 source, bytes calldata sentMessage) private pure returns (bytes32) {
        (uint256 destination, address target, uint256 nonce) =
            abi.decode(sentMessage[32:128], (uint256, address, uint256));
        (address sender, bytes memory message) = abi.decode(sentMessage[128:], (address, bytes));
        return keccak256(abi.encode(destination, source, nonce, sender, target, message));
    }

    function authorize(address provider, bytes32[] memory messageHashes) private {
        for (uint256 i; i < messageHashes.length; i++) authorizedMessages[provider][messageHashes[i]] = true;
        emit AuthorizedClaims(provider, messageHashes);
    }

    /// Zero on a chain with no oracle, such as a plain anvil.
    function l1Fee() private view returns (uint256) {
        (bool ok, bytes memory fee) = GAS_PRICE_ORACLE.staticcall(abi.encodeWithSignature("getL1Fee(bytes)", msg.data));
        return ok && fee.length == 32 ? abi.decode(fee, (uint256)) : 0;
    }

    function pay(address to, uint256 amount) private {
        (bool ok,) = to.call{value: amount}("");
        require(ok, "payment refused");
    }
}
