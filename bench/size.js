/** Reads the size of a run from a variable. A value that would measure nothing ends the process. */
export function sizeFrom(variable, usual, least) {
  const size = Number(process.env[variable] ?? usual);
  if (Number.isInteger(size) && size >= least) return size;
  console.error(`${variable} must be a whole number, at least ${least}`);
  process.exit(1);
}
