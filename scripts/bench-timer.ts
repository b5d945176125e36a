// What a tick costs, by the number of specs stored and due. The flows that it launches are not run.
import Sqlite from "better-sqlite3";
import { acceptedSpecs, reachedSizes } from "../shared/runs/records.ts";
import { book } from "../shared/runs/timer/agenda.ts";
import { tick } from "../shared/runs/timer/tick.ts";
import type { Runtime } from "../shared/runtime/runtime.ts";
import { type Spec, validateSpec } from "../shared/spec/spec.ts";
import { createSqliteStore } from "../shared/store/sqlite.ts";

const REPEATS = 5;

function specOf(name: string, from: string): Spec {
  const schedule = {
    timezone: "Asia/Shanghai",
    calendar: "CN",
    periods: [{ days: "workdays", from, to: "20:00", size: 10 }],
  };
  const node_pools = [{ node_pool_name: "web", desired_size: 2, schedule }];
  return validateSpec({ name, region: "cn-hangzhou", kind: "managed", cluster_id: "c1", node_pools }).spec as Spec;
}

async function measure(stored: number, due: number): Promise<{ calls: number; runs: number; ms: number }> {
  let [now, calls] = [Date.parse("2026-11-02T08:10:00+08:00"), 0];
  const counting = Object.entries(createSqliteStore(new Sqlite(":memory:"))).map(([name, method]) => [
    name,
    (...input: unknown[]) => ++calls && method(...input),
  ]);
  const ignore = async (): Promise<void> => {};
  // It has no cloud, so a tick that called one would fail.
  const parts = {
    store: Object.fromEntries(counting),
    clock: { now: () => now },
    log: ignore,
    notify: ignore,
    launch: ignore,
  };
  const runtime = parts as unknown as Runtime;
  for (let index = 0; index < stored; index++) {
    const name = `spec-${index}`;
    const spec = specOf(name, index < due ? "08:30" : "09:00");
    await acceptedSpecs.create(runtime.store, name, {
      spec,
      order: 1,
      runId: name,
      approved: [],
      isRetired: false,
      holds: {},
    });
    await reachedSizes.create(runtime.store, name, { web: 2 });
    await book(runtime.store, { at: now, duty: "sizes", name });
  }
  await tick(runtime);
  [now, calls] = [Date.parse("2026-11-02T08:30:00+08:00"), 0];
  const start = performance.now();
  const { started, errors } = await tick(runtime);
  if (errors[0]) throw new Error(errors[0].message);
  return { calls, runs: started.length, ms: Number((performance.now() - start).toFixed(1)) };
}

const rows = [];
for (const stored of [100, 1000]) {
  for (const due of [0, 10, stored]) {
    const results = [];
    for (let repeat = 0; repeat < REPEATS; repeat++) results.push(await measure(stored, due));
    rows.push({ stored, due, ...results.sort((a, b) => a.ms - b.ms)[REPEATS >> 1] });
  }
}
console.table(rows);
