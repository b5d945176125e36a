// One plan in a process of its own, so that nothing is compiled yet and the peak of memory is this plan's.
import { json } from "node:stream/consumers";
import { cpuMs } from "./cpu.ts";
import { MeteredRig } from "./metered-rig.ts";

const { world, now, records, spec } = await json(process.stdin);
const rig = new MeteredRig();
rig.world = world;
rig.clock.time = now;
for (const { key, value } of records) await rig.store.put(key, value, undefined);

const before = process.cpuUsage();
const { run, cloudCalls, storeCalls, handlerMs } = await rig.measure({ action: "plan", spec });
const figures = {
  operations: run.operations.length,
  cloud_calls: cloudCalls,
  store_calls: storeCalls,
  waiting_for_calls_s: handlerMs / 1000,
  cpu_ms: cpuMs(process.cpuUsage(before)),
  peak_mb: (process.resourceUsage().maxRSS * 1024) / 1e6,
};
console.log(JSON.stringify(figures));
