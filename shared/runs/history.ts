import { readEach } from "../cloud/pages.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { hasEnded, histories, type Run, runs } from "./records.ts";

/** CloudFlow answers five such questions a second, for the whole account. */
const MOST_RECONCILED = 5;

/** Newest first. */
export async function recentRuns({ store, reconcile }: Runtime, name: string, limit: number): Promise<Run[]> {
  const ids = await histories.list(store, `${name}/`, limit);
  const found = (await readEach(ids, (id) => runs.get(store, id))).filter((run) => run !== undefined);
  if (!reconcile) return found;
  // The oldest, since the others wait for it.
  for (const run of found.filter((one) => !hasEnded(one)).slice(-MOST_RECONCILED)) {
    await reconcile(run.id);
    found[found.indexOf(run)] = (await runs.get(store, run.id)) ?? run;
  }
  return found;
}
