import { expect, test } from 'vitest';
import { SharedClock } from '../../src/infrastructure/postgres/shared-clock.js';
import { SteadyClock } from '../../src/infrastructure/system-clock.js';
import { openDatabase, silentLog } from '../support/database.js';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

test("the clock runs on through a step back, and meets the machine's again", () => {
  let [uptime, offset] = [0, DAY];
  const clock = new SteadyClock(
    () => uptime + offset,
    () => uptime,
  );
  expect(clock.now()).toBe(DAY);
  offset -= 10 * MINUTE;
  uptime += 1000;
  expect(clock.now()).toBe(DAY + 900);
  uptime = 101 * MINUTE;
  expect(clock.now()).toBe(uptime + offset);
  offset += DAY;
  expect(clock.now()).toBe(uptime + offset);
});

test.for([
  { lead: DAY - MINUTE, follows: true },
  { lead: DAY + MINUTE, follows: false },
])("a replica follows another's lead of up to a day: $lead ms", async ({ lead, follows }) => {
  const database = await openDatabase();
  await database.manager.query('INSERT INTO clock_mark (at) VALUES ($1)', [new Date(Date.now() + lead)]);
  const clock = new SteadyClock();
  await new SharedClock(database, clock, silentLog).exchange();
  expect(clock.now() > Date.now() + DAY / 2).toBe(follows);
});

test.for([
  { step: DAY - 1, isCarried: true },
  { step: DAY + 1, isCarried: false },
])('the clock carries on through a step back of up to a day: $step ms', ({ step, isCarried }) => {
  let time = 2 * DAY;
  const clock = new SteadyClock(
    () => time,
    () => 0,
  );
  clock.now();
  time -= step;
  expect(clock.now()).toBe(isCarried ? 2 * DAY : time);
});
