#!/usr/bin/env node
import { runProgram } from './interfaces/cli/program.js';
import { commands } from './modules/commands.js';

const exitCode = await runProgram(process.argv.slice(2), commands);
// The process exits explicitly, because a request to a hung node could keep the event loop alive.
process.stdout.write('', () => process.exit(exitCode));
