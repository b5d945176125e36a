import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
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
    // The part of a long run that one of its processes takes.
    share: { type: "string" },
  },
});
const [from, count] = values.seed ? [Number(values.seed), 1] : [Number(values.from), Number(values.count)];
const processes = count > 500 && !values.until ? availableParallelism() : 1;
const totals = { seeds: 0, violations: 0, writes: 0, runs: {} };

function addUp({ runs, ...counts }) {
  for (const [key, number] of Object.entries(counts)) totals[key] += number;
  for (const [status, number] of Object.entries(runs)) totals.runs[status] = (totals.runs[status] ?? 0) + number;
}

async function runShare(share) {
  for (let seed = from + share; seed < from + count; seed += processes) {
    const { sabotage } = values;
    const { violations, writes, statuses } = await simulate(seed, { sabotage, trace: values.seed && console.log });
    addUp({ seeds: 1, violations: Math.min(violations.length, 1), writes, runs: {} });
    for (const status of statuses) addUp({ runs: { [status]: 1 } });
    if (violations.length === 0) continue;
    const sought = violations.find((violation) => violation.startsWith(`${values.until}:`));
    const replay = `npm run simulate -- --seed ${seed}${sabotage ? ` --sabotage ${sabotage}` : ""}`;
    console.log(`seed ${seed}: ${sought ?? violations[0]}\n  replay: ${replay}`);
    if (sought) return;
  }
}

function forkShare(_, share) {
  const child = fork(process.argv[1], [...process.argv.slice(2), "--share", `${share}`]);
  return once(child.on("message", addUp), "close");
}

if (values.share) {
  await runShare(Number(values.share));
  process.send(totals, () => process.exit());
} else {
  await (processes > 1 ? Promise.all(Array.from({ length: processes }, forkShare)) : runShare(0));
  console.log(JSON.stringify(totals));
  // A process that died leaves the count short.
  process.exit(totals.violations > 0 || totals.seeds < count ? 1 : 0);
}
