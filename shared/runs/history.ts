import type { Runtime } from "../runtime/runtime.ts";
import { histories, type Run, runs } from "./records.ts";

/** Newest first. */
export async function recentRuns({ store }: Runtime, name: string, limit: number): Promise<Run[]> {
  const ids = await histories.list(store, `${name}/`, limit);
  const found = await Promise.all(ids.map((id) => runs.get(store, id)));
  return found.filter((run) => run !== undefined);
}
