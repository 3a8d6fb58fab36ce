/** Runs one step of a check, and prints its name and how long it took. */
export async function step(name, action) {
  const start = performance.now();
  const result = await action();
  console.log(`✓ ${name} (${Math.round((performance.now() - start) / 1000)} s)`);
  return result;
}
