import { isPassing } from "../../cloud/errors.ts";
import { fingerprint } from "../../fields/json.ts";
import { quote } from "../../fields/report.ts";
import { some } from "../../plan/phrases.ts";
import type { Operation, Plan } from "../../plan/plan.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { MINUTE_MS } from "../../schedule/wall-clock.ts";
import { ofPool, wantedSizes } from "../../schedule/wanted-size.ts";
import { type Accepted, acceptedSpecs, type Drift, drifts, ledgers, reachedSizes } from "../records.ts";
import { surveySpec } from "../survey.ts";
import type { Visit } from "./sizes.ts";

export const DRIFT_PERIOD_MS = 60 * MINUTE_MS;
/** After a look that could not be trusted. It is longer than the settling time. */
const RETRY_MS = 5 * MINUTE_MS;

type Difference = Drift["differences"][number];

function differencesIn({ target, reason, changes, action }: Operation): Difference[] {
  // Versions only rise, so an upgrade in the plan is a new offer of ACK's, not something that was done to the cluster.
  if (action.startsWith("upgrade")) return [];
  if (action.startsWith("create")) return [{ id: fingerprint([target, action]), message: `${target} is gone` }];
  if (!changes?.length) return [{ id: fingerprint([target, reason]), message: `${target} needs a change: ${reason}` }];
  return changes.map(({ path, from, to }) => ({
    id: fingerprint([target, path, from, to]),
    message: `${target}: ${path} is ${from === undefined ? "not set" : quote(from)}, and the spec has ${quote(to)}`,
  }));
}

function differencesOf({ operations, refusals }: Plan): Difference[] {
  // One operation leads to others, such as the pools of a cluster that is gone, or the next batch of a scale-in.
  const firstOfItsKind = (one: Operation): boolean =>
    !!one.changes?.length || operations.find(({ target }) => target === one.target) === one;
  return [
    ...refusals.map(({ path, message }) => ({ id: fingerprint([path, message]), message: `${path}: ${message}` })),
    ...operations.filter(firstOfItsKind).flatMap(differencesIn),
  ];
}

/** What a look at the cloud depends on. Undefined while a run is at work, or there is nothing to watch. */
async function standing({ store, clock }: Runtime, name: string): Promise<{ accepted?: Accepted; print?: string }> {
  const [accepted, ledger, reached] = await Promise.all([
    acceptedSpecs.get(store, name),
    ledgers.get(store, name),
    reachedSizes.get(store, name),
  ]);
  const isBusy = clock.now() < (ledger?.lease?.expiresAt ?? 0);
  return { accepted, print: isBusy ? undefined : fingerprint([accepted, reached]) };
}

async function look(runtime: Runtime, accepted: Accepted): Promise<Plan | undefined> {
  const { spec } = accepted;
  const reached = (await reachedSizes.get(runtime.store, spec.name)) ?? {};
  // A size that a schedule or a hold has yet to reach is the timer's own business.
  const sizes = Object.fromEntries(
    Object.entries(wantedSizes(spec.node_pools, accepted, runtime.clock.now())).filter(
      ([pool, { size }]) => ofPool(reached, pool) === size,
    ),
  );
  try {
    return (await surveySpec(runtime, spec, { goal: "apply", sizes, isFirst: false })).plan;
  } catch (error) {
    if (isPassing(error)) return undefined;
    throw error;
  }
}

/** Compares a spec with the cloud, and tells people of each difference that they have not heard of. It only reads. */
export async function visitDrift(runtime: Runtime, name: string): Promise<Visit> {
  const { store, clock } = runtime;
  const now = clock.now();
  const { accepted, print } = await standing(runtime, name);
  if (!accepted || accepted.isRetired || accepted.spec.drift !== "report") {
    await drifts.delete(store, name);
    return {};
  }
  const retry = { nextAt: (Math.floor(now / RETRY_MS) + 1) * RETRY_MS };
  const before = await drifts.get(store, name);
  // Each apply books a visit of its own. They all come to the same next one, and become one there.
  if (before?.checkedAt && now < before.checkedAt + DRIFT_PERIOD_MS && !before.doubts)
    return { nextAt: before.checkedAt + DRIFT_PERIOD_MS };
  const plan = print ? await look(runtime, accepted) : undefined;
  if (!plan || plan.waits.length > 0 || (await standing(runtime, name)).print !== print) return retry;
  const doubts = plan.doubts.join();
  if (doubts && doubts !== before?.doubts?.text) {
    await drifts.update(store, name, (drift) => ({ differences: [], ...drift, doubts: { text: doubts, at: now } }));
    return { nextAt: now + RETRY_MS };
  }
  if (doubts && before?.doubts && now < before.doubts.at + RETRY_MS) return { nextAt: before.doubts.at + RETRY_MS };
  const differences = differencesOf(plan);
  const checkedAt = Math.floor(now / MINUTE_MS) * MINUTE_MS;
  let news: Difference[] = [];
  await drifts.update(store, name, (drift) => {
    const known = new Set(drift?.differences.map(({ id }) => id));
    news = differences.filter(({ id }) => !known.has(id));
    return { checkedAt, differences };
  });
  if (news.length > 0) {
    await runtime.notify({
      topic: "drift",
      name,
      message: `the cloud differs from the spec, and nothing was corrected: ${some(news.map(({ message }) => message))}`,
      next: `Change the spec to match, or undo the change by applying it. For the whole list: ackflow status ${name}`,
      data: { differences: differences.map(({ message }) => message) },
    });
  }
  return { nextAt: checkedAt + DRIFT_PERIOD_MS };
}
