import { createLocalHost, openTarget } from "../local/host/target.ts";
import type { Door } from "../shared/runs/open.ts";
import type { Run } from "../shared/runs/records.ts";
import type { RunRequest } from "../shared/runs/request.ts";
import type { Runtime } from "../shared/runtime/runtime.ts";
import type { CloudOptions } from "./options.ts";

/** An engine, as the commands see it. */
export interface Driver {
  runtime: Runtime;
  start(request: RunRequest, door: Door): Promise<Run>;
  /** Resolves when the run has ended. */
  follow(run: Run, onChange?: (run: Run) => void): Promise<Run>;
}

export async function withDriver<T>(options: CloudOptions, work: (driver: Driver) => Promise<T>): Promise<T> {
  const target = await openTarget(options);
  try {
    return await work(createLocalHost(target));
  } finally {
    await target.close();
  }
}
