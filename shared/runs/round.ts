import { fingerprint } from "../fields/fingerprint.ts";
import { canonical } from "../fields/json.ts";
import { SETTLING_MS } from "../operations/contract.ts";
import { some } from "../plan/phrases.ts";
import { carriedOutFirst, type Operation, type Plan } from "../plan/plan.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { WantedSizes } from "../schedule/wanted-size.ts";
import { type Spec, timeoutSeconds } from "../spec/spec.ts";
import { type Held, underLease } from "./lease.ts";
import type { Intent, Run } from "./records.ts";
import { carryOn, conclude, type StepResult } from "./step.ts";

/** Far more than an upgrade over many minors needs. Past it, something is undoing the run's work. */
const MOST_ROUNDS = 60;

export const fingerprintOf = ({ action, params }: Operation, isInherited?: boolean): string =>
  fingerprint({ action, params, isInherited });

export interface Round {
  spec: Spec;
  plan: Plan;
  sizes: WantedSizes;
}

/** An operation that is planned again after it was done has not shown yet, or has not stuck. It is never repeated. */
function whileUnstuck({ lease }: Held, operations: Operation[], now: number): StepResult | undefined {
  const isFresh = (doneAt = -Infinity): boolean => now - doneAt < SETTLING_MS;
  // What an earlier run did is given time to show too, but this run is owed a try of its own.
  const isSettling = (operation: Operation): boolean =>
    [undefined, true].some((isInherited) => isFresh(lease.applied[fingerprintOf(operation, isInherited)]));
  const again = operations.find((operation) => isSettling(operation) || fingerprintOf(operation) in lease.applied);
  if (!again) return undefined;
  const what = `${again.target}: ${again.changes?.length ? some(again.changes.map(({ path }) => path)) : again.reason}`;
  if (isSettling(again)) return { next: "wait-and-plan", pause: 5, note: `waiting for the change to show on ${what}` };
  const remedy = "Check in the console whether the cloud allows this value here, or whether another tool sets it back.";
  return conclude({
    status: "failed",
    error: {
      code: "ChangeDidNotStick",
      message: `the cloud accepted a change that does not read back, on ${what}`,
      target: again.target,
      remedy,
    },
  });
}

/** Records as intents the operations that can be carried out before planning again. */
export async function startRound(
  runtime: Runtime,
  run: Run,
  before: Held,
  { spec, plan, sizes }: Round,
): Promise<StepResult> {
  const now = runtime.clock.now();
  const { rounds, outdated } = before.lease;
  const operations = carriedOutFirst(plan.operations);
  const hasNewSizes = rounds > 0 && canonical(sizes) !== canonical(before.lease.sizes);
  const unstuck = hasNewSizes ? undefined : whileUnstuck(before, operations, now);
  if (unstuck) return unstuck;
  if (rounds >= MOST_ROUNDS) {
    const left = outdated ?? some(plan.operations.map(({ action, target }) => `${action} ${target}`));
    return conclude({
      status: "failed",
      error: {
        code: "NotConverging",
        message: `after ${rounds} plans, still: ${left}`,
        remedy: "Look for another tool that changes the same cluster.",
      },
    });
  }
  const intents = operations.map(
    (operation, index): Intent => ({
      id: `${run.id}/${rounds}/${index}`,
      kind: spec.kind,
      region: spec.region,
      operation,
      timeoutSeconds: timeoutSeconds(spec, operation.timeout),
      state: "intended",
      tries: 0,
      losses: 0,
      emptyReads: 0,
      dueAt: now,
    }),
  );
  const ledger = await underLease(runtime, run, (current) => {
    // A second copy of this step got there first.
    if (current.lease.rounds !== rounds) return;
    current.intents = intents;
    Object.assign(current.lease, {
      rounds: rounds + 1,
      sizes,
      outdated: undefined,
      ...(hasNewSizes && { applied: {} }),
    });
  });
  return carryOn(runtime, ledger);
}
