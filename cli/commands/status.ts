import { recentRuns } from "../../shared/runs/history.ts";
import { unknownSpec } from "../../shared/runs/open.ts";
import { briefOf, type RunBrief, statusOf } from "../../shared/runs/views.ts";
import { freezeLine, poolLines } from "../display/pools.ts";
import { outputLines } from "../display/result.ts";
import { tableLines } from "../display/table.ts";
import { withDriver } from "../driver.ts";
import type { CloudOptions } from "../options.ts";
import { colors, findingLine, print, printJson, tell } from "../output.ts";

const runLines = (runs: RunBrief[]): string[] =>
  tableLines([
    ["RUN", "STARTED", "ACTION", "STATUS", "NOTE"],
    ...runs.map(({ run_id, created_at, action, started_by, status, note, error }) => [
      run_id,
      created_at.replace(/\.\d+/, ""),
      started_by ? `${action} (${started_by})` : action,
      status,
      note ?? error?.message.slice(0, 100),
    ]),
  ]);

export function status(name: string, options: CloudOptions): Promise<void> {
  return withDriver(options, async ({ runtime }) => {
    const found = await statusOf(runtime, name);
    if (options.json) return printJson(found);
    const { kind, region, state, pools, freeze, warnings, outputs, runs } = found;
    print(
      `${colors.bold(name)}: ${state.replace("_", " ")}${kind ? ` (${kind}, ${region})` : ""}`,
      ...(pools.length > 0 ? ["", ...poolLines(pools)] : []),
      ...(freeze ? ["", freezeLine(freeze, pools)] : []),
      ...outputLines(outputs),
      ...(runs.length > 0 ? ["", ...runLines(runs)] : []),
    );
    tell(...warnings.map((warning) => findingLine("warning", warning)));
  });
}

export function history(name: string, options: CloudOptions & { limit: number }): Promise<void> {
  return withDriver(options, async ({ runtime }) => {
    const runs = (await recentRuns(runtime, name, options.limit)).map(briefOf);
    if (runs.length === 0) throw unknownSpec(name);
    if (options.json) printJson({ runs });
    else print(...runLines(runs));
  });
}
