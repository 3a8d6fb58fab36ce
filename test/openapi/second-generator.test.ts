import { copyFile, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import openapiTS, { astToString } from 'openapi-typescript';
import ts from 'typescript';
import { expect, onTestFinished, test } from 'vitest';
import { DOCUMENT } from '../support/openapi.js';
import { startRig } from '../support/rig.js';

/** Generates the types, and compiles second-client.ts strictly against them. */
async function buildClient() {
  // The folder is inside the checkout, so that the client finds openapi-fetch.
  const folder = await mkdtemp(resolve('node_modules/.cache/second-client-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'package.json'), '{ "type": "module" }');
  await writeFile(join(folder, 'api.ts'), astToString(await openapiTS(structuredClone(DOCUMENT))));
  await copyFile(new URL('second-client.ts', import.meta.url), join(folder, 'client.ts'));
  const options = { strict: true, skipLibCheck: true, module: ts.ModuleKind.NodeNext, types: [] };
  const program = ts.createProgram([join(folder, 'client.ts'), join(folder, 'api.ts')], options);
  const faults = ts.getPreEmitDiagnostics(program);
  expect(faults.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'))).toEqual([]);
  program.emit();
  return import(pathToFileURL(join(folder, 'client.js')).href);
}

test('a client from openapi-typescript compiles, and relays a burn', async () => {
  const { relay } = await buildClient();
  const { world, api, expectRelayedOnce } = await startRig();
  const burn = world.fabricate();

  const seen = await relay(api.url, { sourceDomain: burn.sourceDomain, txHash: burn.txHash });
  const [{ txHash }] = await expectRelayedOnce([burn]);
  expect(seen).toEqual({ status: 'confirmed', txHash, destinationDomain: 0, waitingFor: null });
  await expect(relay(api.url, { sourceDomain: 6, txHash: '0x' })).rejects.toThrow('Invalid txHash format');
});
