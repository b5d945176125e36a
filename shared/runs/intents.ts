import { failureOf, hasTrouble, isPassing } from "../cloud/errors.ts";
import { type Outcome, type Performer, SETTLING_MS } from "../operations/contract.ts";
import { KINDS } from "../operations/kinds.ts";
import { some } from "../plan/phrases.ts";
import type { Failure } from "../runtime/user-error.ts";
import type { Held } from "./lease.ts";
import { pollPause, retryPause, TROUBLE_LIMIT_MS } from "./pacing.ts";
import type { Intent } from "./records.ts";
import { fingerprintOf } from "./round.ts";

const MOST_LOSSES = 5;

/** What a look at the cloud gave: an outcome, or the error that kept it from giving one. */
export type Sighting = Outcome | { state: "error"; error: unknown; lesson?: undefined };

export const performerOf = ({ kind, operation }: Intent): Performer =>
  KINDS[kind].performers[operation.action] as Performer;

/** Errors of the cloud become sightings. Any other is thrown, for the flow to retry. */
export function asSighting(error: unknown): Sighting {
  failureOf(error);
  return { state: "error", error };
}

/** The stored intent, if it is still as it was when `seen` was read. */
export const currentOf = (intents: Intent[], seen: Intent): Intent | undefined =>
  intents.find(({ id, state, tries }) => id === seen.id && state === seen.state && tries === seen.tries);

export function schedulePoll(intent: Intent, now: number): void {
  const pause = pollPause((now - (intent.sentAt ?? now)) / 1000, intent.operation.expectedSeconds);
  // A write that may not have landed is looked for sooner.
  const isUnconfirmed = !intent.receipt?.accepted && !intent.receipt?.id;
  intent.dueAt = Math.min(now + (isUnconfirmed ? Math.min(pause, 20) : pause) * 1000, deadlineOf(intent, now));
}

const deadlineOf = (intent: Intent, now: number): number => (intent.startedAt ?? now) + intent.timeoutSeconds * 1000;

function drop(ledger: Held, intent: Intent): void {
  ledger.intents = ledger.intents.filter((other) => other !== intent);
}

/** `isOver` is false when the write may still be under way: it then stays, for the next run to follow. */
export function fail(ledger: Held, intent: Intent, failure: Failure, isOver: boolean): void {
  const { target } = intent.operation;
  const { requestId, taskId } = intent.receipt ?? {};
  if (isOver || intent.isInherited) drop(ledger, intent);
  if (intent.isInherited && failure.code !== "Timeout") {
    ledger.lease.warnings.push({
      path: "",
      message: `an earlier run's ${intent.operation.action} of ${target} failed: ${failure.code}: ${failure.message}`,
    });
    return;
  }
  ledger.lease.failure ??= {
    ...failure,
    message: `${target}: ${failure.message}`,
    target,
    request_id: failure.request_id ?? requestId,
    task_id: taskId,
  };
}

function complete(ledger: Held, intent: Intent, now: number): void {
  const { operation } = intent;
  drop(ledger, intent);
  ledger.lease.applied[fingerprintOf(operation, intent.isInherited)] = now;
  ledger.lease.completed.push({
    action: operation.action,
    target: operation.target,
    seconds: Math.round((now - (intent.startedAt ?? now)) / 1000),
  });
  ledger.lease.leftBehind.push(...(operation.leaves ?? []));
  // Whatever was refused as busy may have been waiting for this.
  for (const other of ledger.intents) if (other.state === "intended") other.dueAt = now;
}

/** Gives up what has not been sent. What has is followed to its end, and then the run plans again. */
export function abandonPlan(ledger: Held): void {
  ledger.intents = ledger.intents.filter(({ state }) => state === "sent");
}

function outdate(ledger: Held, intent: Intent, why: string): void {
  drop(ledger, intent);
  abandonPlan(ledger);
  ledger.lease.outdated = `${intent.operation.target}: ${why}`;
}

function onAbsent(ledger: Held, intent: Intent, now: number): void {
  intent.emptyReads++;
  intent.detail = "making sure that it did not arrive";
  const { whenLost } = performerOf(intent);
  if (intent.emptyReads < 2 || now - Math.max(intent.sentAt ?? now, intent.lastSignAt ?? 0) < SETTLING_MS) {
    intent.dueAt = now + 15_000;
  } else if (whenLost || (++intent.losses >= MOST_LOSSES && !intent.isInherited)) {
    const cause = intent.lastFailure
      ? `; the last answer was ${intent.lastFailure.code}: ${intent.lastFailure.message}`
      : "";
    const failure = {
      code: "OutcomeUnknown",
      message: `the write left no trace${cause}`,
      remedy: whenLost,
      request_id: intent.lastFailure?.request_id,
    };
    fail(ledger, Object.assign(intent, { isInherited: false }), failure, true);
  } else if (intent.isInherited) {
    drop(ledger, intent);
  } else {
    Object.assign(intent, { state: "intended", dueAt: now, receipt: undefined, emptyReads: 0 });
  }
}

function onError(ledger: Held, intent: Intent, error: unknown, now: number): void {
  const failure = failureOf(error);
  intent.troubleSince ??= now;
  const troubledMs = now - intent.troubleSince;
  if (hasTrouble(error, "not-found") && troubledMs >= SETTLING_MS) outdate(ledger, intent, "it is no longer found");
  else if (!isPassing(error) || troubledMs >= TROUBLE_LIMIT_MS)
    fail(ledger, intent, failure, intent.state === "intended");
  else
    Object.assign(intent, {
      detail: `trying again after ${failure.code}`,
      dueAt: now + retryPause(troubledMs / 1000) * 1000,
    });
}

export function failIfOverdue(ledger: Held, intent: Intent, now: number): void {
  if (!ledger.intents.includes(intent) || now < deadlineOf(intent, now)) return;
  const { operation, state, receipt, lastFailure, detail, timeoutSeconds } = intent;
  const nodes = some(
    (operation.nodes ?? []).map(({ id }) => id),
    20,
  );
  const ids = [nodes, receipt?.id, receipt?.taskId && `task ${receipt.taskId}`, detail].filter(Boolean).join(", ");
  const cause =
    state === "intended" && lastFailure ? `: ${lastFailure.code}: ${lastFailure.message}` : ids && ` (${ids})`;
  const message = `${operation.action} was not done after ${Math.round(timeoutSeconds / 60)} minutes${cause}`;
  const remedy = `The cloud may still finish it. For a longer limit, set timeouts.${operation.timeout}.`;
  fail(ledger, intent, { code: "Timeout", message, remedy }, state === "intended");
}

/** Moves an intent on, by what the cloud showed. */
export function applySighting(ledger: Held, intent: Intent, sighting: Sighting, now: number): void {
  intent.startedAt ??= now;
  if (sighting.state !== "error") intent.troubleSince = undefined;
  switch (sighting.state) {
    case "done":
      if (sighting.warning) ledger.lease.warnings.push({ path: "", message: sighting.warning });
      complete(ledger, intent, now);
      break;
    case "failed":
      ledger.lease.leftBehind.push(...(intent.operation.leaves ?? []).filter(({ id }) => sighting.left?.includes(id)));
      fail(ledger, intent, sighting.failure, true);
      break;
    case "outdated":
      outdate(ledger, intent, sighting.why);
      break;
    case "absent":
      onAbsent(ledger, intent, now);
      break;
    case "error":
      onError(ledger, intent, sighting.error, now);
      break;
    case "pending":
      // Also for a write that turned out to be under way before we sent it.
      Object.assign(intent, {
        state: "sent",
        emptyReads: 0,
        detail: sighting.detail,
        receipt: { ...intent.receipt, ...sighting.receipt },
      });
      intent.sentAt ??= now;
      intent.lastSignAt = now;
      schedulePoll(intent, now);
  }
  failIfOverdue(ledger, intent, now);
}
