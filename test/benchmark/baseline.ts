/**
 * A model of terraform-provider-alicloud 1.246.0's waits, in seconds, as measured against a mock. It sleeps, then
 * polls the task after gaps of 3, 6, 10, 10, ... After a cluster's task it sleeps again, and polls the cluster once.
 * `otherCalls` are those of the same apply that are not polls. The model charges nothing for a call.
 */
const WAITS = {
  "cluster create": { firstSleep: 10, secondSleep: 10, otherCalls: 7 },
  "cluster modify": { firstSleep: 10, secondSleep: 60, otherCalls: 11 },
  "cluster delete": { firstSleep: 10, secondSleep: 10, otherCalls: 6 },
  "pool create": { firstSleep: 5, secondSleep: 0, otherCalls: 2 },
  "scale-out": { firstSleep: 5, secondSleep: 0, otherCalls: 3 },
  "node removal": { firstSleep: 30, secondSleep: 0, otherCalls: 4 },
};

export function terraformWait(operation, cloudSeconds) {
  const { firstSleep, secondSleep, otherCalls } = WAITS[operation];
  let [elapsed, polls] = [firstSleep, 1];
  for (; elapsed < cloudSeconds; polls++) elapsed += [3, 6][polls - 1] ?? 10;
  if (secondSleep > 0) polls++;
  return { lag: elapsed + secondSleep - cloudSeconds, polls, calls: polls + otherCalls };
}
