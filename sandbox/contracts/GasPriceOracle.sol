// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Stands in for the OP Stack's GasPriceOracle. anvil charges neither fee, so a test must refuse what cannot pay them.
contract GasPriceOracle {
    uint256 private weiPerByte;
    uint256 private operatorWeiPerGas;

    function setPrices(uint256 perByte, uint256 perGas) external {
        weiPerByte = perByte;
        operatorWeiPerGas = perGas;
    }

    /// The real oracle also adds 68 bytes, for the signature that the transaction does not have yet.
    function getL1Fee(bytes calldata unsignedTransaction) external view returns (uint256) {
        return (unsignedTransaction.length + 68) * weiPerByte;
    }

    function getOperatorFee(uint256 gas) external view returns (uint256) {
        return gas * operatorWeiPerGas;
    }
}
