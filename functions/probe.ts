import * as z from "zod";
import { mark } from "../shared/runs/expiry.ts";
import { defineHandler } from "../shared/runtime/handler.ts";

const execution = z.string().min(1);

/** Each state of flows/probe.yaml. An event of another shape fails the state, and so shows what CloudFlow did. */
const ProbeEvent = z.discriminatedUnion("step", [
  z.object({ step: z.literal("open"), execution, input: z.object({ part: z.enum(["first", "successor"]) }) }),
  z.object({ step: z.literal("loop"), round: z.int() }),
  z.object({ step: z.literal("fail-once"), execution }),
  z.object({ step: z.literal("fail") }),
  z.object({ step: z.literal("caught"), execution, kept: z.literal("kept"), fault: z.object({ code: z.string() }) }),
]);

export const handler = defineHandler(ProbeEvent, async (event, runtime) => {
  switch (event.step) {
    case "open":
      return { next: event.input.part, round: 0, pause: 1 };
    case "loop":
      return { next: event.round < 1 ? "again" : "done", round: event.round + 1, pause: 1 };
    case "fail-once":
      // The mark also shows that this function's role reaches the table.
      if (await mark(runtime, event.execution)) throw new Error("the probe fails once, on purpose");
      return { kept: "kept" };
    case "fail":
      throw new Error("the probe fails, on purpose");
    case "caught":
      return { successor: `${event.execution}-2` };
  }
});
