import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'vitest';

/** Tests on a JSON file of real data from the folder in XRELAY_TEST_DATA. Without the variable they show as skipped. */
export function describePublicData(file, define) {
  const folder = process.env.XRELAY_TEST_DATA;
  describe(`public data in ${file}`, () => {
    if (folder) define(JSON.parse(readFileSync(join(folder, file), 'utf8')));
    else it('is checked', ({ skip }) => skip(`set XRELAY_TEST_DATA to the folder that holds ${file}`));
  });
}
