import { failureOf, hasTrouble } from "../cloud/errors.ts";
import { canonical } from "../fields/json.ts";
import type { Receipt, Write } from "../operations/contract.ts";
import { HANDLER_LIMIT_SECONDS } from "../runtime/handler.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { checkIn, inTurn, readCrowd } from "./crowd.ts";
import {
  abandonPlan,
  applySighting,
  asSighting,
  currentOf,
  fail,
  failIfOverdue,
  performerOf,
  type Sighting,
  schedulePoll,
} from "./intents.ts";
import { type Held, underLease } from "./lease.ts";
import { dueToSend, type SendingStep, stepOf } from "./next.ts";
import { retryPause } from "./pacing.ts";
import { acceptedSpecs, type Intent, type Job, jobs, ledgers, type Run } from "./records.ts";
import { recall, remember, siteOf } from "./site.ts";
import { carryOn, type StepResult } from "./step.ts";
import { sizesOf, taskOf } from "./survey.ts";

interface Prepared {
  intent: Intent;
  write: Write | Sighting;
}

type Answer = { receipt: Receipt } | { error: unknown };

/** A hold or a schedule may have changed the wanted sizes since the plan. */
async function haveSizesChanged(runtime: Runtime, run: Run, { lease }: Held): Promise<boolean> {
  const [job, accepted] = await Promise.all([
    jobs.get(runtime.store, run.id),
    acceptedSpecs.get(runtime.store, run.name),
  ]);
  return canonical(sizesOf(taskOf(job as Job, accepted), runtime.clock.now())) !== canonical(lease.sizes);
}

/** Moves intents to `sent`. Only the caller that made the move gets them back, and may send them. */
async function claim(runtime: Runtime, run: Run, prepared: Prepared[]): Promise<Prepared[]> {
  let claimed: Prepared[] = [];
  await underLease(runtime, run, (ledger) => {
    const now = runtime.clock.now();
    for (const { intent: seen, write } of prepared) {
      const intent = currentOf(ledger.intents, seen);
      if (intent && write.state !== "ready") applySighting(ledger, intent, write, now);
    }
    claimed = prepared.flatMap(({ intent: seen, write }) => {
      const intent = currentOf(ledger.intents, seen);
      if (!intent || write.state !== "ready" || ledger.lease.failure) return [];
      Object.assign(intent, {
        state: "sent",
        tries: intent.tries + 1,
        sentAt: now,
        receipt: write.receipt ?? {},
        detail: undefined,
        troubleSince: undefined,
      });
      intent.startedAt ??= now;
      ledger.lease.hasWritten = true;
      schedulePoll(intent, now);
      return [{ intent, write }];
    });
  });
  return claimed;
}

async function send(runtime: Runtime, run: Run, { intent, write }: Prepared): Promise<Answer | undefined> {
  // A handler that was frozen may wake after its write has been given up for lost and sent by another.
  if (write.state !== "ready" || runtime.clock.now() - (intent.sentAt as number) > HANDLER_LIMIT_SECONDS * 1000)
    return undefined;
  const about = { run_id: run.id, spec: run.name, action: intent.operation.action, target: intent.operation.target };
  try {
    const receipt = await write.send();
    runtime.log("sent", { ...about, request_id: receipt.requestId, task_id: receipt.taskId });
    return { receipt };
  } catch (error) {
    const { code, request_id } = failureOf(error);
    runtime.log("not accepted", { ...about, code, request_id });
    return { error };
  }
}

function record(ledger: Held, intent: Intent, answer: Answer, now: number): void {
  if ("receipt" in answer) {
    intent.receipt = { ...intent.receipt, ...answer.receipt, accepted: true };
    schedulePoll(intent, now);
    return;
  }
  const failure = failureOf(answer.error);
  intent.lastFailure = failure;
  // A taken name may be our own earlier write, so it too means: look.
  if (hasTrouble(answer.error, "unknown", "name-taken")) return;
  if (hasTrouble(answer.error, "busy", "throttled", "not-found")) {
    const dueAt = now + retryPause((now - (intent.startedAt as number)) / 1000) * 1000;
    Object.assign(intent, {
      state: "intended",
      dueAt,
      receipt: undefined,
      detail: hasTrouble(answer.error, "busy")
        ? `waiting its turn, as the cloud is busy (${failure.code})`
        : `trying again after ${failure.code}`,
    });
    failIfOverdue(ledger, intent, now);
  } else {
    fail(ledger, intent, failure, true);
  }
}

/** Answers are stored even if the lease has been lost meanwhile: whoever follows the writes needs them. */
async function recordAnswers(
  { store, clock }: Runtime,
  run: Run,
  claimed: Prepared[],
  answers: (Answer | undefined)[],
): Promise<void> {
  await ledgers.update(store, run.name, (ledger) => {
    for (const [index, { intent: seen }] of claimed.entries()) {
      const [intent, answer] = [currentOf(ledger?.intents ?? [], seen), answers[index]];
      if (!intent || !answer) continue;
      if (ledger?.lease?.runId === run.id) record(ledger as Held, intent, answer, clock.now());
      else if ("receipt" in answer) intent.receipt = { ...intent.receipt, ...answer.receipt, accepted: true };
    }
    return ledger;
  });
}

/** The work of the three handlers that write to the cloud. Each sends the intents that are its own and due. */
export function sendStep(step: SendingStep): (runtime: Runtime, run: Run) => Promise<StepResult> {
  return async (runtime, run) => {
    const ledger = await underLease(runtime, run);
    const due = ledger.lease.failure
      ? []
      : dueToSend(ledger.intents, runtime.clock.now()).filter((intent) => stepOf(intent) === step);
    if (due.length === 0) return carryOn(runtime, ledger);
    if (await haveSizesChanged(runtime, run, ledger))
      return carryOn(runtime, await underLease(runtime, run, abandonPlan));

    const [memory] = await Promise.all([recall(runtime, run.name), checkIn(runtime, run.name)]);
    const prepare = (intent: Intent): Promise<Write | Sighting> =>
      performerOf(intent)
        .prepare(siteOf(runtime, intent, memory), intent.operation.params)
        .catch(asSighting);
    const prepared = await Promise.all(due.map(async (intent) => ({ intent, write: await prepare(intent) })));
    await remember(
      runtime,
      run.name,
      prepared.flatMap(({ write }) => (write.state !== "ready" && write.lesson) || []),
    );
    const claimed = await claim(runtime, run, prepared);
    await recordAnswers(runtime, run, claimed, await Promise.all(claimed.map((one) => send(runtime, run, one))));
    const [after, crowd] = await Promise.all([underLease(runtime, run), readCrowd(runtime)]);
    return inTurn(carryOn(runtime, after), crowd, run.name, runtime.clock.now());
  };
}
