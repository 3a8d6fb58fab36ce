import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { encryptKeystoreJson } from 'ethers';
import { onTestFinished } from 'vitest';
import { Kms } from '../../sandbox/kms.js';
import { tempFolder } from '../support/database.js';

export const PASSWORD = 'correct horse battery staple';
export const KEY_ID = 'alias/relayer';

/** The path of a keystore file. Its scrypt cost is far below a real one's, to save time. */
export async function writeKeystore(key) {
  const path = join(await tempFolder(), 'keystore.json');
  await writeFile(path, await encryptKeystoreJson(key, PASSWORD, { scrypt: { N: 1024 } }));
  return path;
}

export async function startKms({ privateKey }) {
  const kms = await Kms.start({ [KEY_ID]: privateKey });
  onTestFinished(() => kms.stop());
  return kms;
}
