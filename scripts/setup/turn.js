import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { inProject, say } from './shell.js';

const LOCK = inProject('.setup.lock');

/** Holds off other set-ups until this process ends: a second build would empty dist under the first. */
export async function takeTurn() {
  for (let tries = 0; !tryLock(); tries++) {
    if (tries === 20) say(`waiting for another set-up. If none is running, delete ${LOCK}`);
    await sleep(250);
  }
  process.once('exit', () => rmSync(LOCK, { force: true }));
}

function tryLock() {
  try {
    writeFileSync(LOCK, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
  }
  try {
    process.kill(Number(readFileSync(LOCK, 'utf8')), 0);
  } catch (error) {
    // Its holder was killed.
    if (error.code === 'ESRCH') rmSync(LOCK, { force: true });
  }
  return false;
}
