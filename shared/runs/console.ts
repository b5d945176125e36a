import type { Runtime } from "../runtime/runtime.ts";
import { UserError } from "../runtime/user-error.ts";
import { openRun } from "./open.ts";
import { parseRequest } from "./request.ts";
import { type StepOutput, stepOutput } from "./step.ts";
import { stopRuns } from "./stop.ts";
import { statusOf } from "./views.ts";

const answer = (next: "succeed" | "fail", note: string): StepOutput => stepOutput("", { next, note });

/** Takes a request that was pasted into Start Execution. Gives its run's id, or the answer if it needs no run. */
export async function openFromConsole(
  runtime: Runtime,
  input: unknown,
  execution: string,
): Promise<string | StepOutput> {
  try {
    const request = parseRequest(input);
    if (request.action === "stop") {
      const stopped = await stopRuns(runtime, request);
      return answer("succeed", `stopped: ${stopped.map(({ id }) => id).join(", ") || "nothing was running"}`);
    }
    if (request.action === "status") {
      const { outputs, ...status } = await statusOf(runtime, request.name);
      return answer("succeed", JSON.stringify({ ...status, cluster_id: outputs.cluster_id }));
    }
    return (await openRun(runtime, request, { sealsPasswords: false, execution })).id;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const { code, message, remedy = "" } = error.failure;
    return answer("fail", `refused: ${code}: ${message} ${remedy}`.trim());
  }
}
