import type { Path, Report } from "../fields/report.ts";
import { MAX_FIRINGS } from "./limits.ts";
import { type PoolValues, sizeInSpec } from "./pool/table.ts";
import { type FreezeSpec, parseCron, type Schedule } from "./schedule.ts";

export const followsWorkdays = ({ periods = [] }: Schedule): boolean =>
  periods.some(({ days }) => days === "workdays" || days === "days_off");

/** The most nodes that the spec ever asks of a pool. */
export function peakSize(pool: PoolValues): number {
  const { periods = [], steps = [] } = pool.schedule ?? {};
  const base = pool.desired_size ?? pool.scaling_config?.min_size ?? 0;
  return Math.max(base, ...[...periods, ...steps].map(({ size = 0 }) => size));
}

function checkDays(schedule: Schedule, at: Path, report: Report): void {
  const daysOff = new Set(schedule.days_off);
  const both = schedule.working_days?.find((date) => daysOff.has(date));
  if (both) report.error([...at, "working_days"], `${both} is also in days_off: remove one of them`);
  if (followsWorkdays(schedule) || report.hasErrorAt([...at, "periods"])) return;
  for (const key of ["calendar", "days_off", "working_days"] as const) {
    if (schedule[key]?.length)
      report.warn([...at, key], "takes effect only on periods whose days are workdays or days_off");
  }
}

function checkFirings({ steps = [] }: Schedule, at: Path, report: Report): void {
  if (report.hasErrorAt(at)) return;
  const fields = steps.map(({ cron }) => parseCron(cron).fields);
  const firings = fields.reduce((sum, { hour, minute }) => sum + hour.values.length * minute.values.length, 0);
  if (firings > MAX_FIRINGS) report.error(at, `fire up to ${firings} times a day; the limit is ${MAX_FIRINGS}`);
}

export function checkSchedule(pool: PoolValues, path: Path, report: Report): void {
  const { schedule, scaling_config: scaling } = pool;
  if (!schedule) return;
  const at = [...path, "schedule"];
  const key = schedule.steps?.length ? "steps" : "periods";
  const entries: { size: number }[] = schedule[key] ?? [];
  if (entries.length === 0 && !report.hasErrorAt(at)) report.error(at, "needs periods or steps");
  if (pool.instances?.length) report.error(at, "cannot size a pool of attached instances: remove one of them");
  else if (key === "periods" && entries.length > 0 && sizeInSpec(pool) === undefined) {
    const size = [...path, "desired_size"];
    if (!report.hasErrorAt(size))
      report.error(size, "is required with a schedule: it is the size outside every period");
  }
  const max = (scaling?.enable ? scaling.max_size : undefined) ?? Infinity;
  for (const [index, { size }] of entries.entries()) {
    if (size > max)
      report.error(
        [...at, key, index, "size"],
        `sets the minimum of an auto-scaling pool, and is above max_size (${max})`,
      );
  }
  if (/^Etc\/GMT[-+][1-9]/i.test(schedule.timezone ?? "")) {
    report.warn([...at, "timezone"], "has its sign reversed: Etc/GMT+8 is 8 hours behind UTC; name a place instead");
  }
  if (pool.instance_charge_type === "PrePaid") {
    report.warn(at, "saves nothing on a PrePaid pool: each rise buys subscriptions, and no fall releases them");
  }
  checkFirings(schedule, [...at, "steps"], report);
  checkDays(schedule, at, report);
}

export function checkFreezes(freezes: FreezeSpec[], report: Report): void {
  for (const [index, { from, to }] of freezes.entries()) {
    if (Date.parse(to) <= Date.parse(from)) report.error(["freezes", index, "to"], "must be later than from");
  }
}
