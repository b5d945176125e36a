import type { Runtime } from "../runtime/runtime.ts";
import { applySighting, asSighting, currentOf, performerOf, type Sighting } from "./intents.ts";
import { underLease } from "./lease.ts";
import type { Intent, Run } from "./records.ts";
import { recall, remember, siteOf } from "./site.ts";
import { carryOn, type StepResult } from "./step.ts";

/** Polls that are nearly due share a handler call. */
const SLACK_MS = 2000;

/** Looks once at each write in flight that is due. */
export async function pollStep(runtime: Runtime, run: Run): Promise<StepResult> {
  const [{ intents }, memory] = await Promise.all([underLease(runtime, run), recall(runtime, run.name)]);
  const due = intents.filter(({ state, dueAt }) => state === "sent" && dueAt <= runtime.clock.now() + SLACK_MS);
  const look = (intent: Intent): Promise<Sighting> =>
    performerOf(intent)
      .check(siteOf(runtime, intent, memory), intent.operation.params, intent.receipt ?? {})
      .catch(asSighting);
  const sightings = await Promise.all(due.map(look));
  // Before the intents move on, so that a crash in between loses nothing.
  await remember(
    runtime,
    run.name,
    sightings.flatMap(({ lesson }) => lesson ?? []),
  );
  const ledger = await underLease(runtime, run, (current) => {
    for (const [index, seen] of due.entries()) {
      const intent = currentOf(current.intents, seen);
      if (intent) applySighting(current, intent, sightings[index] as Sighting, runtime.clock.now());
    }
  });
  return carryOn(runtime, ledger);
}
