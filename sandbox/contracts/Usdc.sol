// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Stands in for USDC. Anyone may mint. The switches have no setters: the sandbox writes their storage slots.
contract Usdc {
    string public constant symbol = "USDC";
    uint8 public constant decimals = 6;

    // A mapping follows each switch, so that each has a slot to itself.
    bool public paused;
    mapping(address => bool) public isBlacklisted;
    bool public minterAllowanceSpent;
    mapping(address => mapping(address => uint256)) public allowance;
    bool public breaksRouters;
    mapping(address => uint256) private balances;
    bool public breaksMinting;
    uint256 public totalSupply;
    bool private minterRemoved;

    /// Zero stands for no limit.
    uint256 private allowanceLeft;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);

    modifier open(address one, address other) {
        require(!paused, "Pausable: paused");
        require(!isBlacklisted[one] && !isBlacklisted[other], "Blacklistable: account is blacklisted");
        _;
    }

    function balanceOf(address account) external view returns (uint256) {
        // A router reads its own balance outside any try, so this reason leaves it unchanged. Other readers are spared.
        require(msg.sender != account || !breaksRouters, "Sandbox: unexplained failure");
        return balances[account];
    }

    function isMinter(address) external view returns (bool) {
        return !minterRemoved;
    }

    function minterAllowance(address) public view returns (uint256) {
        if (minterAllowanceSpent || minterRemoved) return 0;
        return allowanceLeft == 0 ? type(uint128).max : allowanceLeft;
    }

    function mint(address to, uint256 value) external open(msg.sender, to) returns (bool) {
        require(!minterRemoved, "FiatToken: caller is not a minter");
        require(value <= minterAllowance(msg.sender), "FiatToken: mint amount exceeds minterAllowance");
        require(!breaksMinting, "Sandbox: unexplained failure");
        totalSupply += value;
        balances[to] += value;
        emit Transfer(address(0), to, value);
        return true;
    }

    function burn(uint256 value) external open(msg.sender, msg.sender) {
        require(balances[msg.sender] >= value, "FiatToken: burn amount exceeds balance");
        totalSupply -= value;
        balances[msg.sender] -= value;
        emit Transfer(msg.sender, address(0), value);
    }

    function approve(address spender, uint256 value) external returns (bool) {
        require(!paused, "Pausable: paused");
        allowance[msg.sender][spender] = value;
        emit Approval(msg.sender, spender, value);
        return true;
    }

    function transfer(address to, uint256 value) external open(msg.sender, to) returns (bool) {
        move(msg.sender, to, value);
        return true;
    }

    function transferFrom(address from, address to, uint256 value) external open(from, to) returns (bool) {
        require(allowance[from][msg.sender] >= value, "ERC20: transfer amount exceeds allowance");
        allowance[from][msg.sender] -= value;
        move(from, to, value);
        return true;
    }

    function move(address from, address to, uint256 value) private {
        require(to != address(0), "ERC20: transfer to the zero address");
        require(balances[from] >= value, "ERC20: transfer amount exceeds balance");
        balances[from] -= value;
        balances[to] += value;
        emit Transfer(from, to, value);
    }
}
