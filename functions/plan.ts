import * as z from "zod";
import { openFromConsole } from "../shared/runs/console.ts";
import { finishStep } from "../shared/runs/finish-step.ts";
import { planStep } from "../shared/runs/plan-step.ts";
import { runStep, StepEvent } from "../shared/runs/step.ts";
import { defineHandler } from "../shared/runtime/handler.ts";

/** An execution's first call carries the execution's input: a stored run's id, or a request from the console. */
const FirstCall = z.object({ input: z.unknown(), execution: StepEvent.shape.execution });
const StoredRun = z.strictObject({ run_id: StepEvent.shape.run_id });

export const handler = defineHandler(z.union([StepEvent, FirstCall]), async (event, runtime) => {
  if ("run_id" in event) {
    const output = await runStep(runtime, event, planStep);
    // Most runs end on a plan. Ending them here spares the wait for another function to start.
    return output.next === "finish" ? finishStep(runtime, event) : output;
  }
  const { input, execution } = event;
  const opened = StoredRun.safeParse(input).data?.run_id ?? (await openFromConsole(runtime, input, execution));
  if (typeof opened !== "string") return opened;
  // Planning waits for the next state, where the flow knows the run's id and can end the run if planning keeps failing.
  return runStep(runtime, { run_id: opened, execution }, async (_runtime, { note }) => ({ next: "plan", note }));
});
