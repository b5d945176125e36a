import china from "chinese-days/dist/chinese-days.json" with { type: "json" };
import type { Finding } from "../fields/report.ts";
import type { Schedule } from "../spec/schedule.ts";
import { followsWorkdays } from "../spec/schedule-rules.ts";
import type { Spec } from "../spec/spec.ts";
import { DAY_MS, type Day, isoDate, wallTime, weekdayOf } from "./wall-clock.ts";

/** How long before a year without holiday data people hear of it. */
const CALENDAR_NOTICE_MS = 30 * DAY_MS;

// The package's data, not its functions: those read dates in the machine's zone, and answer for any year.
const holidays: Record<string, string> = china.holidays;
const makeUpDays: Record<string, string> = china.workdays;

export interface DayKind {
  isWorking: boolean;
  /** Why, if the weekday alone would not say. */
  note?: string;
}

export function kindOfDay({ calendar, days_off, working_days }: Schedule, day: Day): DayKind {
  const date = isoDate(day);
  if (days_off?.includes(date)) return { isWorking: false, note: "in days_off" };
  if (working_days?.includes(date)) return { isWorking: true, note: "in working_days" };
  if (calendar && holidays[date]) return { isWorking: false, note: holidays[date].split(",")[0] };
  if (calendar && makeUpDays[date]) return { isWorking: true, note: "make-up working day" };
  return { isWorking: weekdayOf(day) % 6 !== 0 };
}

/** National Day is a holiday every year. New Year would be no proof: it can spill into the year next to it. */
const isKnown = ({ days_off = [] }: Schedule, year: number): boolean =>
  `${year}-10-01` in holidays || days_off.some((date) => date.startsWith(`${year}-`));

/** The first year from `from` up to `to` whose holidays the schedule needs and nobody has given. */
function unknownYear(schedule: Schedule, from: number, to: number): number | undefined {
  if (!schedule.calendar || !followsWorkdays(schedule)) return undefined;
  const yearAt = (instant: number): number =>
    new Date(wallTime(schedule.timezone, instant).day * DAY_MS).getUTCFullYear();
  for (let [year, last] = [yearAt(from), yearAt(to - 1)]; year <= last; year++) {
    if (!isKnown(schedule, year)) return year;
  }
  return undefined;
}

export function calendarWarnings(spec: Spec, now: number, to = now + CALENDAR_NOTICE_MS): Finding[] {
  return spec.node_pools.flatMap(({ schedule }, index) => {
    const year = schedule && unknownYear(schedule, now, to);
    if (!year) return [];
    const message = `has no data for ${year}, so its holidays count as working days and its make-up days as days off; list them in days_off and working_days, or upgrade ackflow`;
    return [{ path: `node_pools[${index}].schedule.calendar`, message }];
  });
}
