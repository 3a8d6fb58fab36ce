/** As Promise.all, but a failure is thrown only once all have ended, so that no work outlives its pass. */
export async function allEnded<Value>(promises: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
