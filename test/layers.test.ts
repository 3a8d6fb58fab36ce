import { execFile } from 'node:child_process';
import { cp, mkdir, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { tempFolder } from './support/database.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Runs dependency-cruiser on a copy of the source with these files added. */
async function cruise(files) {
  const folder = await tempFolder();
  for (const name of ['src', 'abi', 'package.json', 'tsconfig.json', '.dependency-cruiser.js']) {
    await cp(join(ROOT, name), join(folder, name), { recursive: true });
  }
  await symlink(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  for (const [path, text] of files) {
    await mkdir(dirname(join(folder, 'src', path)), { recursive: true });
    await writeFile(join(folder, 'src', path), text);
  }
  const options = { cwd: folder, env: { PATH: process.env.PATH, NO_COLOR: '1' } };
  return new Promise((resolve) => {
    execFile(join(ROOT, 'node_modules/.bin/depcruise'), ['src'], options, (error, stdout, stderr) =>
      resolve({ failed: error !== null, report: (stdout + stderr).replace(/\s+/g, ' ') }),
    );
  });
}

it('passes the source, and a new lane that uses an engine and itself', async () => {
  const result = await cruise([
    ['domain/interop/probe.ts', `import '../sending/intent.js';`],
    ['application/interop/probe.ts', `import '../../domain/interop/probe.js';`],
  ]);
  expect(result).toEqual({ failed: false, report: expect.stringContaining('no dependency violations') });
});

it('fails on each import that crosses a boundary, and names its rule', async () => {
  const breaches = [
    ['domain/nest.ts', `import '@nestjs/common';`, 'pure-domain'],
    ['domain/cctp/orm.ts', `import type { EntityManager } from 'typeorm';`, 'pure-domain'],
    ['domain/ethers.ts', `export { id } from 'ethers';`, 'pure-domain'],
    ['domain/disk.ts', `await import('node:fs');`, 'pure-domain'],
    ['domain/upward.ts', `import '../application/errors.js';`, 'pure-domain'],
    ['application/nest.ts', `import '@nestjs/common';`, 'application-without-framework'],
    ['interfaces/sideways.ts', `import '../infrastructure/http-client.js';`, 'adapters-point-inward'],
    ['modules/orm.ts', `import 'typeorm';`, 'typeorm-stays-in-postgres'],
    ['domain/sending/probe.ts', `import '../cctp/message.js';`, 'engines-know-no-lane'],
    ['application/chain/probe.ts', `import '../cctp/ports.js';`, 'engines-know-no-lane'],
    ['domain/hyperlane/probe.ts', `import '../cctp/message.js';`, 'lanes-apart'],
    ['modules/interop/probe.ts', `import '../cctp/context.js';`, 'lanes-apart'],
    ['modules/shortcut.ts', `import './cctp/context.js';`, 'lanes-plug-in'],
    ['domain/egg.ts', `import './hen.js';`, 'no-cycles'],
  ];
  const { failed, report } = await cruise([...breaches, ['domain/hen.ts', `import './egg.js';`]]);
  expect(failed).toBe(true);
  for (const [path, , rule] of breaches) expect.soft(report).toContain(`error ${rule}: src/${path} →`);
});
