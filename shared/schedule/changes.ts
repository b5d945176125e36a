import { type Period, parseCron, type Schedule, type Step, WEEKDAYS } from "../spec/schedule.ts";
import { kindOfDay } from "./calendar.ts";
import { clockOf, DAY_MS, type Day, MINUTE_MS, wallTime, weekdayOf } from "./wall-clock.ts";

/** A size that holds from `at` until the next change. */
export interface Change {
  at: number;
  size: number;
  reason: string;
}

/** A claim on a size from `at` up to, not including, `end`. */
interface Span extends Change {
  end: number;
}

/** The rarest cron, a fifth Monday in February, can be this far apart. */
const LONGEST_SILENCE_DAYS = 40 * 366;

function minuteOf(time: string): number {
  const [hours, minutes] = time.split(":").map(Number) as [number, number];
  return hours * 60 + minutes;
}

function startsOn(schedule: Schedule, { days }: Period, day: Day): boolean {
  if (Array.isArray(days)) return days.some((name) => name === WEEKDAYS[weekdayOf(day)]);
  return days === "daily" || kindOfDay(schedule, day).isWorking === (days === "workdays");
}

function periodSpans(schedule: Schedule, first: Day, last: Day): Span[] {
  const spans: Span[] = [];
  for (let day = first; day <= last; day++) {
    const instantOf = clockOf(schedule.timezone, day);
    for (const period of schedule.periods ?? []) {
      if (!startsOn(schedule, period, day)) continue;
      const [from, to] = [minuteOf(period.from), minuteOf(period.to)];
      const reason = `period ${period.name ?? `${period.from}-${period.to}`}`;
      spans.push({ at: instantOf(from), end: instantOf(to > from ? to : to + 1440), size: period.size, reason });
    }
  }
  return spans;
}

function firingsOf(zone: string, { cron, size }: Step): (day: Day) => Change[] {
  const expression = parseCron(cron);
  const { month, hour, minute } = expression.fields;
  const minutes = hour.values.flatMap((hours) => minute.values.map((rest) => hours * 60 + rest));
  const reason = `step ${cron}`;
  return (day) => {
    const first = new Date(day * DAY_MS + (minutes[0] as number) * MINUTE_MS);
    // The month is the quicker test, and a yearly step has many days to go back through.
    if (!month.values.some((one) => one === first.getUTCMonth() + 1) || !expression.includesDate(first)) return [];
    const instantOf = clockOf(zone, day);
    return minutes.map((time) => ({ at: instantOf(time), size, reason }));
  };
}

/** Goes back from day `last` until it has a firing on or before day `first`. Of two at one instant, the larger holds. */
function stepSpans({ timezone, steps = [] }: Schedule, first: Day, last: Day): Span[] {
  const readers = steps.map((step) => firingsOf(timezone, step));
  const days: Change[][] = [];
  for (let day = last; day > first - LONGEST_SILENCE_DAYS; day--) {
    const firings = readers.flatMap((read) => read(day));
    days.push(firings);
    if (day <= first && firings.length > 0) break;
  }
  const sorted = days.flat().sort((a, b) => a.at - b.at || a.size - b.size);
  return sorted.map((firing, index) => ({ ...firing, end: sorted[index + 1]?.at ?? Infinity }));
}

/** The largest claim at each instant from `from` up to `to`, and `otherwise` where there is none. */
function largest(spans: Span[], otherwise: Omit<Change, "at">, from: number, to: number): Change[] {
  const waiting = spans.filter(({ at, end }) => at < end).sort((a, b) => b.at - a.at);
  const edges = waiting.flatMap(({ at, end }) => [at, end]).filter((at) => at > from && at < to);
  const changes: Change[] = [];
  let open: Span[] = [];
  for (const at of [from, ...edges.sort((a, b) => a - b)]) {
    while ((waiting.at(-1)?.at ?? Infinity) <= at) open.push(waiting.pop() as Span);
    open = open.filter(({ end }) => end > at);
    const { size, reason } = open.reduce((best, span) => (span.size > best.size ? span : best), open[0] ?? otherwise);
    if (size !== changes.at(-1)?.size) changes.push({ at, size, reason });
  }
  return changes;
}

/** The schedule's size at `from`, then every instant before `to` at which it differs. */
export function scheduledChanges(schedule: Schedule, base: number, from: number, to: number): Change[] {
  const lead = (schedule.lead_minutes ?? 0) * MINUTE_MS;
  // Yesterday's period may still run, and a clock change can carry a time over midnight in either direction.
  const [first, last] = [wallTime(schedule.timezone, from).day - 2, wallTime(schedule.timezone, to + lead).day + 1];
  const outside = { size: base, reason: "outside every period" };
  const spans = (schedule.steps?.length ? stepSpans : periodSpans)(schedule, first, last);
  const onTime = largest(spans, outside, from, to + lead);
  // With every size claimed early, rises come sooner and falls stay where they are.
  const early = onTime.map((change, index) => ({
    ...change,
    at: change.at - lead,
    end: onTime[index + 1]?.at ?? Infinity,
  }));
  return largest(early, outside, from, to);
}
