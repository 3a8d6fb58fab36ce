/** Asked for from a promise callback, a tick comes only after every other promise callback has run. */
const promisesSettled = () => new Promise((resolve) => process.nextTick(resolve));

/** A virtual clock. It runs one event at a time, and lets all that follows from it settle before the next. */
export function createScheduler() {
  /** Soonest last. */
  const events = [];
  const scheduler = {
    now: 0,

    at(time, run) {
      let index = events.length;
      for (; index > 0 && events[index - 1].time <= time; index--) events[index] = events[index - 1];
      events[index] = { time, run };
    },

    after: (ms, run) => scheduler.at(scheduler.now + ms, run),

    every(nextGap, run) {
      scheduler.after(nextGap(), () => {
        scheduler.every(nextGap, run);
        run();
      });
    },

    async runUntil(isDone) {
      while (!isDone()) {
        const { time, run } = events.pop();
        scheduler.now = time;
        run();
        await promisesSettled();
      }
    },
  };
  return scheduler;
}
