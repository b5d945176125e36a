import type { PoolSpec } from "../spec/pool/table.ts";
import type { Schedule } from "../spec/schedule.ts";
import type { Spec } from "../spec/spec.ts";
import { type DayKind, kindOfDay } from "./calendar.ts";
import type { Change } from "./changes.ts";
import { type Freeze, freezesOf } from "./freezes.ts";
import { timeline } from "./timeline.ts";
import { clockOf, type Day, wallTime } from "./wall-clock.ts";

const HOUR_MS = 3_600_000;

/** A part of a day at one size, in minutes on the wall clock. */
export interface Stretch {
  from: number;
  to: number;
  size: number;
}

export interface PreviewDay extends DayKind {
  day: Day;
  isFrozen: boolean;
  stretches: Stretch[];
}

export interface PoolPreview {
  pool: string;
  timezone: string;
  changes: Change[];
  peak: number;
  nodeHours: number;
  /** What staying at the peak would take. */
  peakNodeHours: number;
  /** Worked out on demand, since only pictures need them. */
  days(): PreviewDay[];
}

function daysOf(schedule: Schedule, changes: Change[], freezes: Freeze[], from: number, to: number): PreviewDay[] {
  const { timezone } = schedule;
  const days: PreviewDay[] = [];
  let index = 0;
  for (let [day, last] = [wallTime(timezone, from).day, wallTime(timezone, to - 1).day]; day <= last; day++) {
    const instantOf = clockOf(timezone, day);
    const [start, end] = [Math.max(instantOf(0), from), Math.min(instantOf(1440), to)];
    const stretches: Stretch[] = [];
    for (let at = start; at < end; ) {
      while ((changes[index + 1]?.at ?? Infinity) <= at) index++;
      const next = Math.min(changes[index + 1]?.at ?? Infinity, end);
      const begins = stretches.at(-1)?.to ?? wallTime(timezone, at).minute;
      // An hour that the clocks repeat is drawn once.
      const ends = next === instantOf(1440) ? 1440 : Math.max(wallTime(timezone, next).minute, begins);
      stretches.push({ from: begins, to: ends, size: (changes[index] as Change).size });
      at = next;
    }
    const isFrozen = freezes.some((freeze) => freeze.from < end && freeze.to > start);
    days.push({ day, ...kindOfDay(schedule, day), isFrozen, stretches });
  }
  return days;
}

function previewPool(pool: PoolSpec, schedule: Schedule, freezes: Freeze[], from: number, to: number): PoolPreview {
  const changes = timeline(pool, freezes, from, to);
  const peak = changes.reduce((most, { size }) => Math.max(most, size), 0);
  const nodeMs = changes.reduce((sum, { at, size }, index) => sum + size * ((changes[index + 1]?.at ?? to) - at), 0);
  return {
    pool: pool.node_pool_name,
    timezone: schedule.timezone,
    changes,
    peak,
    nodeHours: nodeMs / HOUR_MS,
    peakNodeHours: (peak * (to - from)) / HOUR_MS,
    days: () => daysOf(schedule, changes, freezes, from, to),
  };
}

/** What a spec's schedules and freezes ask for. Holds are no part of a spec, so they are not in it. */
export function previewSpec(spec: Spec, from: number, to: number): PoolPreview[] {
  const freezes = freezesOf(spec.freezes);
  return spec.node_pools.flatMap((pool) => (pool.schedule ? previewPool(pool, pool.schedule, freezes, from, to) : []));
}
