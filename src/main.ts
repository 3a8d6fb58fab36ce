#!/usr/bin/env node
import { runProgram } from './interfaces/cli/program.js';
import { commands } from './modules/commands.js';

const exitCode = await runProgram(process.argv.slice(2), commands);
// Not left to the event loop, which a request to a hung node could keep alive.
process.stdout.write('', () => process.exit(exitCode));
