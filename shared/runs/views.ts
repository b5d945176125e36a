import type { JsonObject } from "../fields/json.ts";
import type { Finding } from "../fields/report.ts";
import type { Leftover, OperationSummary } from "../plan/plan.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Failure } from "../runtime/user-error.ts";
import { ofPool, wantedSize } from "../schedule/wanted-size.ts";
import { recentRuns } from "./history.ts";
import { unknownSpec } from "./open.ts";
import { acceptedSpecs, lastOutputs, type Run } from "./records.ts";

/** The public forms of the records. Programs rely on them: keys may be added, never renamed or removed. */
export interface RunBrief {
  run_id: string;
  name: string;
  action: Run["action"];
  status: Run["status"];
  created_at: string;
  ended_at?: string;
  /** What an unfinished run is doing. */
  note?: string;
  waiting_for?: string;
  error?: Failure;
}

export interface RunView extends RunBrief {
  digest?: string;
  operations: OperationSummary[];
  warnings: Finding[];
  outputs: JsonObject;
  left_behind: Leftover[];
}

export interface PoolStatus {
  name: string;
  size?: number;
  set_by?: string;
  until?: string;
}

export interface SpecStatus {
  name: string;
  region?: string;
  kind?: string;
  state: "not_accepted" | "accepted" | "retired";
  pools: PoolStatus[];
  /** As the last successful run read them. */
  outputs: JsonObject;
  outputs_at?: string;
  /** Every unfinished run, and the last that ended. */
  runs: RunBrief[];
}

export const isoTime = (at: number | undefined): string | undefined =>
  at === undefined ? undefined : new Date(at).toISOString();

export function briefOf(run: Run): RunBrief {
  const { id, name, action, status, createdAt, endedAt, note, waitingFor, error } = run;
  const times = { created_at: isoTime(createdAt) as string, ended_at: isoTime(endedAt) };
  return {
    status,
    run_id: id,
    name,
    action,
    ...times,
    note: endedAt ? undefined : note,
    waiting_for: waitingFor,
    error,
  };
}

export function viewOf(run: Run): RunView {
  const { digest, operations = [], warnings, outputs = {}, leftBehind } = run;
  return { ...briefOf(run), digest, operations, warnings, outputs, left_behind: leftBehind };
}

/** From the store alone. To compare with the cloud, plan. */
export async function statusOf(runtime: Runtime, name: string): Promise<SpecStatus> {
  const { store, clock } = runtime;
  const [accepted, last, recent] = await Promise.all([
    acceptedSpecs.get(store, name),
    lastOutputs.get(store, name),
    recentRuns(runtime, name, 20),
  ]);
  if (!accepted && recent.length === 0) throw unknownSpec(name);
  const pools = (accepted?.isRetired === false ? accepted.spec.node_pools : []).map((pool): PoolStatus => {
    const hold = accepted && ofPool(accepted.holds, pool.node_pool_name);
    const wanted = wantedSize(pool, hold, clock.now());
    return {
      name: pool.node_pool_name,
      size: wanted?.size,
      set_by: wanted?.setBy,
      until: wanted?.setBy === "hold" ? isoTime(hold?.until) : undefined,
    };
  });
  const lastEnded = recent.find(({ endedAt }) => endedAt);
  return {
    name,
    region: accepted?.spec.region,
    kind: accepted?.spec.kind,
    state: accepted ? (accepted.isRetired ? "retired" : "accepted") : "not_accepted",
    pools,
    outputs: last?.outputs ?? {},
    outputs_at: isoTime(last?.at),
    runs: recent.filter((run) => !run.endedAt || run === lastEnded).map(briefOf),
  };
}
