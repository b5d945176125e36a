import { some } from "../plan/phrases.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { describeFindings, UserError } from "../runtime/user-error.ts";
import { type Hold, ofPool } from "../schedule/wanted-size.ts";
import { acceptedSpecs, ledgers, type Scaling } from "./records.ts";
import { survey, type Task } from "./survey.ts";

function checkScaling({ job, spec }: Task, { pool: name, until }: Scaling, now: number): void {
  const pool = spec.node_pools.find(({ node_pool_name }) => node_pool_name === name);
  if (!pool) {
    const names =
      some(
        spec.node_pools.map(({ node_pool_name }) => node_pool_name),
        20,
      ) || "none";
    throw new UserError("UnknownPool", `${job.name} has no pool ${name}; its pools are: ${names}`);
  }
  if (pool.instances?.length)
    throw new UserError(
      "InvalidSize",
      `pool ${name} consists of attached instances`,
      "Edit its instances in the spec.",
    );
  if (until !== undefined && until <= now) throw new UserError("InvalidRequest", "until: that time has passed");
}

async function sizeOf(runtime: Runtime, task: Task, { pool, size, remove = [] }: Scaling): Promise<number> {
  if (remove.length === 0) return size as number;
  const nodes = (await survey(runtime, task, { sizes: {}, isFirst: false })).nodesOf(pool);
  const strangers = remove.filter((id) => !nodes.includes(id));
  if (strangers.length > 0)
    throw new UserError(
      "UnknownNode",
      `not in pool ${pool}: ${some(strangers)}`,
      "`ackflow status --json` lists the nodes.",
    );
  return size ?? nodes.length - remove.length;
}

/**
 * Stores the hold that a scale request asks for. This comes before the lease, so that a long run takes the hold up
 * between its operations. A hold that cannot be met would block every later apply, so it is tried on a plan first.
 */
export async function placeHold(runtime: Runtime, task: Task, scaling: Scaling): Promise<void> {
  const { store, clock } = runtime;
  const { name, order } = task.job;
  checkScaling(task, scaling, clock.now());
  const size = await sizeOf(runtime, task, scaling);
  const { plan } = await survey(runtime, task, { sizes: { [scaling.pool]: { size, setBy: "hold" } }, isFirst: false });
  const mayBeOnItsWay = (await ledgers.get(store, name))?.lease !== undefined;
  const refusals = plan.refusals.filter(
    ({ code }) => code !== "PoolMissing" || !(mayBeOnItsWay || plan.doubts.length > 0),
  );
  if (refusals[0]) throw new UserError(refusals[0].code, describeFindings(refusals), undefined, refusals);
  const { enable, max_size = Infinity } =
    task.spec.node_pools.find(({ node_pool_name }) => node_pool_name === scaling.pool)?.scaling_config ?? {};
  if (enable && size > max_size)
    throw new UserError(
      "InvalidSize",
      `${size} is above the pool's max_size of ${max_size}`,
      "Raise max_size in the spec, or ask for fewer.",
    );
  const hold: Hold = { size, setAt: clock.now(), until: scaling.until, order };
  await acceptedSpecs.update(store, name, (accepted) => {
    if (!accepted || accepted.isRetired || (ofPool(accepted.holds, scaling.pool)?.order ?? 0) >= order)
      return undefined;
    return { ...accepted, holds: { ...accepted.holds, [scaling.pool]: hold } };
  });
}
