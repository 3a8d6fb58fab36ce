// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Reads the fields of a packed CCTP v2 message. Callers check the length first.
library Message {
    uint32 internal constant VERSION = 1;
    uint256 internal constant HEADER_LENGTH = 148;
    uint256 internal constant BURN_LENGTH = 228;

    function version(bytes calldata data) internal pure returns (uint32) { return uint32(bytes4(data[0:4])); }

    // Of the whole message.
    function sourceDomain(bytes calldata m) internal pure returns (uint32) { return uint32(bytes4(m[4:8])); }
    function destinationDomain(bytes calldata m) internal pure returns (uint32) { return uint32(bytes4(m[8:12])); }
    function nonce(bytes calldata m) internal pure returns (bytes32) { return bytes32(m[12:44]); }
    function sender(bytes calldata m) internal pure returns (bytes32) { return bytes32(m[44:76]); }
    function recipient(bytes calldata m) internal pure returns (bytes32) { return bytes32(m[76:108]); }
    function destinationCaller(bytes calldata m) internal pure returns (bytes32) { return bytes32(m[108:140]); }
    function finalityExecuted(bytes calldata m) internal pure returns (uint32) { return uint32(bytes4(m[144:148])); }
    function body(bytes calldata m) internal pure returns (bytes calldata) { return m[HEADER_LENGTH:]; }

    // Of a burn's body.
    function burnToken(bytes calldata b) internal pure returns (bytes32) { return bytes32(b[4:36]); }
    function mintRecipient(bytes calldata b) internal pure returns (bytes32) { return bytes32(b[36:68]); }
    function amount(bytes calldata b) internal pure returns (uint256) { return uint256(bytes32(b[68:100])); }
    function messageSender(bytes calldata b) internal pure returns (bytes32) { return bytes32(b[100:132]); }
    function maxFee(bytes calldata b) internal pure returns (uint256) { return uint256(bytes32(b[132:164])); }
    function feeExecuted(bytes calldata b) internal pure returns (uint256) { return uint256(bytes32(b[164:196])); }
    function expirationBlock(bytes calldata b) internal pure returns (uint256) { return uint256(bytes32(b[196:228])); }
    function hookData(bytes calldata b) internal pure returns (bytes calldata) { return b[BURN_LENGTH:]; }
}

function toBytes32(address account) pure returns (bytes32) {
    return bytes32(uint256(uint160(account)));
}

function toAddress(bytes32 word) pure returns (address) {
    return address(uint160(uint256(word)));
}
