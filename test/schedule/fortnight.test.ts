import fc from "fast-check";
import { expect, test } from "vitest";
import { at, iso, officeShop, Timer } from "../support/timer.ts";

// 1 to 7 October 2026 are holidays, and Saturday the 10th is a working day.
const WANTED = [
  ["09-28 00:00", 2],
  ["09-28 08:30", 5],
  ["09-28 20:00", 2],
  ["09-29 09:40", 5], // late: the timer is down from 07:00
  ["09-29 20:00", 2],
  ["09-30 08:30", 5],
  ["09-30 20:00", 2],
  ["10-03 10:00", 7], // a hold for six hours
  ["10-03 16:00", 2],
  ["10-08 08:30", 5], // frozen from noon, with an apply that night
  ["10-09 22:00", 2],
  ["10-10 08:30", 5],
  ["10-10 20:00", 2],
];
const TIME_TO_RESIZE_MS = 15 * 60_000;

test("through a fortnight of lost and doubled ticks, the pool has the wanted size", async () => {
  const freezes = [{ from: iso("10-08 12:00"), to: iso("10-09 22:00"), reason: "launch" }];
  const timer = await Timer.start("09-27 23:00", officeShop({ freezes }));
  const { scenario } = timer;
  await timer.skipTo("09-28 00:00");
  const dice = fc.sample(fc.noBias(fc.nat(9)), { seed: 6, numRuns: 14 * 1440 });
  const wrong = [];
  let checked = 0;
  const minute = async () => {
    const now = scenario.clock.now();
    const [since, size] = WANTED.findLast(([time]) => at(time) <= now);
    if (now - at(since) >= TIME_TO_RESIZE_MS) {
      checked++;
      if (timer.size() !== size) wrong.push(`${new Date(now).toISOString()}: ${timer.size()}, not ${size}`);
    }
    const roll = dice.pop();
    const isDown = now >= at("09-29 07:00") && now < at("09-29 09:40");
    if (!isDown && roll >= 2) await Promise.all([timer.tick(), roll >= 7 && timer.tick()]);
  };
  const during = async (request, time) => (await Promise.all([request, timer.until(time, minute)]))[0];

  await timer.until("09-30 02:00", minute);
  const atNight = await during(scenario.apply(officeShop({ freezes }, { unschedulable: true })), "10-03 10:00");
  await during(timer.scale({ size: 7, for: "6h", reason: "sale" }), "10-09 02:00");
  const inFreeze = await during(scenario.apply(officeShop({ freezes }, { unschedulable: false })), "10-12 00:00");

  expect(wrong.slice(0, 5)).toEqual([]);
  expect(checked).toBeGreaterThan(19_000);
  expect([atNight, inFreeze].map(({ operations }) => operations.map(({ action }) => action))).toEqual([
    ["update-pool"],
    ["update-pool"],
  ]);
  // One run for each change, but for the first size and the hold's own.
  expect(timer.ended.map(({ status }) => status)).toEqual(Array(WANTED.length - 2).fill("succeeded"));
  expect(scenario.undrained).toEqual([]);
  expect(timer.notices).toEqual([]);
});
