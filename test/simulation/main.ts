import { parseArgs } from "node:util";
import { simulate } from "./simulate.ts";

const { values } = parseArgs({
  options: {
    from: { type: "string", default: "1" },
    count: { type: "string", default: "10000" },
    seed: { type: "string" },
    sabotage: { type: "string" },
    // Stops at the first seed that breaks this promise.
    until: { type: "string" },
  },
});
const [from, count] = values.seed ? [Number(values.seed), 1] : [Number(values.from), Number(values.count)];
const totals = { seeds: 0, violations: 0, writes: 0, runs: {} };

for (let seed = from; seed < from + count; seed++) {
  const { violations, writes, statuses } = await simulate(seed, {
    sabotage: values.sabotage,
    trace: values.seed && console.log,
  });
  totals.seeds++;
  totals.writes += writes;
  for (const status of statuses) totals.runs[status] = (totals.runs[status] ?? 0) + 1;
  if (violations.length === 0) continue;
  totals.violations++;
  const sought = violations.find((violation) => violation.startsWith(`${values.until}:`));
  console.log(`seed ${seed}: ${sought ?? violations[0]}\n  replay: npm run simulate -- --seed ${seed}`);
  if (sought) break;
}
console.log(JSON.stringify(totals));
process.exit(totals.violations > 0 ? 1 : 0);
