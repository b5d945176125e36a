import * as z from "zod";
import { tick } from "../shared/runs/timer/tick.ts";
import { defineHandler, HANDLER_LIMIT_SECONDS } from "../shared/runtime/handler.ts";

/** The event's own time is not read: a late or repeated event asks what is wanted now, like any other. */
export const handler = defineHandler(z.unknown(), async (_event, runtime) => {
  const { due, started, errors } = await tick(runtime, HANDLER_LIMIT_SECONDS * 0.75);
  return { due, started: started.map(({ id }) => id), errors };
});
