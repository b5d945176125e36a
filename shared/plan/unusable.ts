import type { Plan } from "./plan.ts";

/** For a cluster in a state from which no apply can go on. `ownName` is its spec's name, if the cluster is ours. */
export function refuseUnusable(plan: Plan, { id, state }: { id: string; state: string }, ownName?: string): void {
  if (ownName && state === "delete_failed") {
    plan.refuse(
      "ClusterHalfDeleted",
      "cluster",
      `an earlier delete of ${id} failed; finish it with ackflow destroy ${ownName}, then apply`,
    );
  } else {
    plan.refuse("ClusterUnusable", "cluster", `${id} is ${state}; look at it in the console, then try again`);
  }
}
