export const cpuMs = ({ user, system }) => (user + system) / 1000;

/** The result of the call that was in the middle by `cpu_ms`. */
export async function medianOf(repeats, measure) {
  const results = [];
  for (let repeat = 0; repeat < repeats; repeat++) results.push(await measure());
  return results.sort((a, b) => a.cpu_ms - b.cpu_ms)[repeats >> 1];
}
