// Compiles sandbox/contracts to dist/sandbox/contracts.json, so that the sandbox needs no compiler at run time.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const require = createRequire(import.meta.url);
const folder = fileURLToPath(new URL('../sandbox/contracts', import.meta.url));
const target = fileURLToPath(new URL('../dist/sandbox/contracts.json', import.meta.url));

const files = readdirSync(folder).filter((name) => name.endsWith('.sol'));
const input = JSON.stringify({
  language: 'Solidity',
  sources: Object.fromEntries(
    files.sort().map((name) => [name, { content: readFileSync(join(folder, name), 'utf8') }]),
  ),
  settings: {
    evmVersion: 'cancun',
    optimizer: { enabled: true, runs: 200 },
    outputSelection: { '*': { '*': ['abi', 'evm.deployedBytecode.object', 'storageLayout'] } },
  },
});

const sourceHash = createHash('sha256')
  .update(input)
  .update(require('solc/package.json').version)
  .update(readFileSync(fileURLToPath(import.meta.url)))
  .digest('hex');

if (!existsSync(target) || !readFileSync(target, 'utf8').includes(sourceHash)) compile();

function compile() {
  const output = JSON.parse(require('solc').compile(input));
  const problems = output.errors ?? [];
  for (const problem of problems) console.error(problem.formattedMessage);
  if (problems.some((problem) => problem.severity === 'error')) process.exit(1);

  const contracts = {};
  for (const [name, { abi, evm, storageLayout }] of Object.values(output.contracts).flatMap(Object.entries)) {
    const slots = Object.fromEntries(storageLayout.storage.map(({ label, slot }) => [label, Number(slot)]));
    contracts[name] = { abi, code: `0x${evm.deployedBytecode.object}`, slots };
  }

  // Renamed into place, so that a test running meanwhile never reads half a file.
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(`${target}.${process.pid}`, JSON.stringify({ sourceHash, contracts }));
  renameSync(`${target}.${process.pid}`, target);
}
