import { expect, test } from "vitest";
import { shop } from "../support/specs.ts";
import { at, iso, office, officeShop, Timer } from "../support/timer.ts";

const utc = (time) => new Date(at(time)).toISOString();
const frozen = (from, to) => ({ freezes: [{ from: iso(from), to: iso(to), reason: "sale" }] });

test("a hold without an end lasts until the schedule's next change, and an apply does not undo it", async () => {
  const timer = await Timer.start("11-02 10:00", officeShop());
  const { hold } = await timer.scale({ size: 7, reason: "incident" });
  expect(hold).toMatchObject({ size: 7, until: utc("11-02 20:00"), ends: "at the schedule's next change" });
  expect((await timer.status()).pools).toMatchObject([
    { size: 7, set_by: "hold", reason: "incident", next_change: { at: utc("11-02 20:00"), size: 2 } },
  ]);
  expect((await timer.scenario.apply(officeShop())).writes).toEqual([]);
  await timer.until("11-02 20:00");
  expect(timer.size()).toBe(7);
  await timer.until("11-02 20:15");
  expect(timer.size()).toBe(2);
});

test("an edited schedule moves a hold's end, and ends the hold only if it changes the present size", async () => {
  const timer = await Timer.start("11-02 10:00", officeShop());
  const edited = (more) => officeShop({}, { schedule: office({ periods: [{ ...office().periods[0], ...more }] }) });
  await timer.scale({ size: 7 });
  await timer.scenario.apply(edited({ to: "22:00" }));
  expect((await timer.status()).pools).toMatchObject([{ size: 7, until: utc("11-02 22:00") }]);
  await timer.scenario.apply(edited({ size: 4 }));
  expect(timer.size()).toBe(4);
});

test("a hold with an end outlasts scheduled changes, and clearing it goes back to the schedule", async () => {
  const timer = await Timer.start("11-02 19:00", officeShop());
  await timer.scale({ size: 4, until: iso("11-04 12:00") });
  await timer.until("11-02 21:00");
  expect([timer.size(), timer.launched]).toEqual([4, []]);
  expect((await timer.scale({ clear: true })).hold).toBeUndefined();
  expect(timer.size()).toBe(2);
  await timer.until("11-03 08:45");
  expect(timer.size()).toBe(5);
});

test("the timer ends a hold on a pool without a schedule", async () => {
  const timer = await Timer.start("11-02 10:00", shop(2));
  const { warnings } = await timer.scale({ size: 4, for: "1h" });
  expect(warnings.map(({ message }) => message)).toEqual([expect.stringContaining("nothing ends the hold")]);
  await timer.until("11-02 11:00");
  expect(timer.size()).toBe(4);
  await timer.until("11-02 11:30");
  expect([timer.size(), await timer.runtime.store.range("due/", "due0", 10)]).toEqual([2, []]);
});

test.each([
  [{ size: 3, clear: true }, "size: cannot be combined with clear"],
  [{ size: 3, for: "1h", until: iso("11-03 00:00") }, "for: cannot be combined with until"],
  [{ size: 3, for: "3 hours" }, "for: expected a duration"],
  [{ reason: "why not" }, "size: give a size"],
])("%j is refused", async (request, message) => {
  await expect((await Timer.start("11-02 10:00")).scale(request)).rejects.toThrow(message);
});

test("a freeze that is written after its start keeps the sizes of that moment, however often it is applied", async () => {
  const timer = await Timer.start("11-02 14:00", officeShop());
  expect((await timer.scenario.apply(officeShop(frozen("11-02 00:00", "11-03 02:00")))).writes).toEqual([]);
  await timer.until("11-02 23:00");
  expect((await timer.scenario.apply(officeShop(frozen("11-02 00:00", "11-03 03:00")))).writes).toEqual([]);
  expect(await timer.status()).toMatchObject({
    freeze: { reason: "sale" },
    pools: [{ size: 5, next_change: { at: utc("11-03 03:00"), size: 2 } }],
  });
  await timer.until("11-03 03:15");
  expect([timer.size(), timer.launched.length]).toEqual([2, 1]);
});

test("a long run that crosses a scheduled change during a freeze does not take it up", async () => {
  const timer = await Timer.start("11-02 19:58", officeShop(frozen("11-02 19:59", "11-03 00:00")));
  expect(timer.scenario.clock.now()).toBeGreaterThan(at("11-02 20:00"));
  expect(timer.size()).toBe(5);
});

test("the timer's own run stops removing nodes when a freeze begins, and goes on after it", async () => {
  const timer = await Timer.start(
    "11-02 19:00",
    officeShop(frozen("11-02 20:01", "11-02 21:00"), { scale_in: { batch_size: 1 } }),
  );
  await timer.until("11-02 21:00");
  expect(timer.size()).toBe(4);
  await timer.until("11-02 21:20");
  expect(timer.size()).toBe(2);
});

test("a hold works during a freeze, and says that it lasts as long", async () => {
  const timer = await Timer.start("11-02 10:00", officeShop(frozen("11-02 09:00", "11-02 15:00")));
  expect((await timer.scale({ size: 7, for: "1h" })).hold).toMatchObject({
    until: utc("11-02 15:00"),
    ends: "when the freeze ends",
  });
  await timer.until("11-02 15:00");
  expect(timer.size()).toBe(7);
  await timer.until("11-02 15:15");
  expect(timer.size()).toBe(5);
});
