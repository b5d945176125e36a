import { pollStep } from "../shared/runs/poll-step.ts";
import { runStep, StepEvent } from "../shared/runs/step.ts";
import { defineHandler } from "../shared/runtime/handler.ts";

export const handler = defineHandler(StepEvent, (event, runtime) => runStep(runtime, event, pollStep));
