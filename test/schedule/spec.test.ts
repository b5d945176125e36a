import { expect, test } from "vitest";
import { calendarWarnings } from "../../shared/schedule/calendar.ts";
import { validateSpec } from "../../shared/spec/spec.ts";
import { iso, office, officeShop } from "../support/timer.ts";

const withSchedule = (more) => officeShop({}, { schedule: office(more) });
const withPeriod = (more) => withSchedule({ periods: [{ ...office().periods[0], ...more }] });
const withCron = (cron) => withSchedule({ periods: undefined, calendar: undefined, steps: [{ cron, size: 1 }] });

test.each([
  ["schedule.timezone: is required", withSchedule({ timezone: undefined })],
  ["no such zone", withSchedule({ timezone: "Asia/Beijing" })],
  ["not an abbreviation", withSchedule({ timezone: "CST" })],
  ["not an abbreviation", withSchedule({ timezone: "+08:00" })],
  ["schedule: needs periods or steps", withSchedule({ periods: [] })],
  ["cannot be combined with steps", withSchedule({ steps: [{ cron: "0 8 * * *", size: 1 }] })],
  ["days_off[0]: expected a date", withSchedule({ days_off: ["2027-02-30"] })],
  ["also in days_off", withSchedule({ days_off: ["2027-01-01"], working_days: ["2027-01-01"] })],
  ["days: expected daily, workdays, days_off, or a list", withPeriod({ days: "weekdays" })],
  ["days[1]: expected one of", withPeriod({ days: ["mon", "funday"] })],
  ["from: expected a time of day", withPeriod({ from: 830 })],
  [
    "asks for 5002 nodes",
    {
      ...withPeriod({ size: 5000 }),
      node_pools: [...withPeriod({ size: 5000 }).node_pools, { node_pool_name: "b", desired_size: 2 }],
    },
  ],
  [
    "the limit is 1500",
    withSchedule({ periods: undefined, steps: [1, 2].map((size) => ({ cron: "* * * * *", size })) }),
  ],
  ["it has 6", withCron("0 0 8 * * *")],
  ["cron: expected five cron fields", withCron("0 25 * * *")],
  ["cron: expected five cron fields", withCron("0 0 30 2 *")],
  ["cron: expected five cron fields", withCron("0 0 31 2,4 *")],
  ["another time at each reading", withCron("H 8 * * *")],
  ["desired_size: is required with a schedule", officeShop({}, { desired_size: undefined })],
  ["above max_size (4)", officeShop({}, { scaling_config: { min_size: 2, max_size: 4 } })],
  ["attached instances", officeShop({}, { desired_size: undefined, instances: ["i-a"] })],
  ["freezes[0].to: must be later", officeShop({ freezes: [{ from: iso("11-11 00:00"), to: iso("11-10 00:00") }] })],
])("refused: %s", (expected, spec) => {
  expect(validateSpec(spec).errors.map(({ path, message }) => `${path}: ${message}`)).toEqual([
    expect.stringContaining(expected),
  ]);
});

test.each([
  withPeriod({ days: ["Mon", "SAT"], from: "8:30", to: "24:00", size: "3" }),
  withCron("0 8 * * MON-THU"),
  withCron("0 0 29 2 *"),
  withCron("0 18 L * *"),
  withSchedule({ timezone: "UTC" }),
])("accepted, and the same when read again: %#", (input) => {
  const { spec, errors } = validateSpec(input);
  expect(errors).toEqual([]);
  expect(validateSpec(spec).spec).toEqual(spec);
});

test("a calendar that no period follows is warned of", () => {
  expect(validateSpec(withPeriod({ days: "daily" })).warnings).toMatchObject([
    { path: "node_pools[0].schedule.calendar" },
  ]);
});

test("a year without holiday data is warned of, until the schedule has its own", () => {
  const warnings = (more, date) => calendarWarnings(validateSpec(withSchedule(more)).spec, Date.parse(date));
  expect(warnings({}, "2026-06-01")).toEqual([]);
  expect(warnings({}, "2099-06-01")).toMatchObject([{ message: expect.stringContaining("no data for 2099") }]);
  expect(warnings({ days_off: ["2099-10-01"] }, "2099-06-01")).toEqual([]);
  expect(warnings({ calendar: undefined }, "2099-06-01")).toEqual([]);
});
