import type { WantedSize } from "../../../schedule/wanted-size.ts";
import { type PoolValues, scaleInOf } from "../../../spec/pool/table.ts";
import { count, some } from "../../phrases.ts";
import { later, type Operation, PHASE } from "../../plan.ts";
import { chooseVictims, type LiveNode } from "../../victims.ts";
import { type Bounds, operation } from "../actions.ts";
import type { LiveCluster, LivePool, Planning } from "../observed.ts";
import { checkCount, inPool, removals, stopRefills, subjectOf } from "./removal.ts";

/** A node that is not Ready for this long after its creation is no longer taken to be joining. */
export const JOIN_LIMIT_MS = 15 * 60_000;

const RESIZING_STATES = ["initial", "scaling", "removing", "removing_nodes"];

export interface Sizing {
  cluster: LiveCluster;
  pool: LivePool;
  wanted: PoolValues;
  path: string;
  size?: WantedSize;
  /** The pool is about to take another's pods, so every node counts, not only the new ones. */
  allReady?: boolean;
}

const readyCount = (pool: LivePool): number => pool.nodes.filter(({ ready }) => ready).length;
const origin = ({ setBy }: WantedSize): string => (setBy === "spec" ? "" : ` (set by a ${setBy})`);

/** Takes the pool down to `size` nodes, and takes the named nodes in any case. */
export function shrink(
  { plan, input }: Planning,
  { cluster, pool, wanted, path, size: asked }: Sizing,
  size: number,
): Operation[] {
  const scaleIn = scaleInOf(wanted.scale_in);
  const named = pool.nodes
    .map(({ id }) => id)
    .filter((id) => input.remove?.includes(id) || asked?.remove?.includes(id));
  const surplus = Math.max(pool.nodes.length - size, named.length);
  if (surplus > 0 || pool.totalNodes > size) checkCount(plan, pool, path);
  if (surplus <= 0) return [];
  const victims = chooseVictims(pool.nodes, surplus, scaleIn, named);
  const guarded = named.filter((id) => scaleIn.protect.includes(id));
  if (victims.length < surplus || guarded.length > 0) {
    const kept = guarded.length > 0 ? some(guarded) : `more than ${count(size, "node")}`;
    plan.refuse(
      "NodesProtected",
      `${path}.scale_in.protect`,
      `keeps ${kept} in pool ${pool.name}; protect fewer, or ask for more`,
    );
  }
  return removals(cluster, pool, victims, scaleIn, pool.nodes.length - surplus);
}

function fixedSize(planning: Planning, sizing: Sizing): Operation[] {
  const { cluster, pool, size, allReady } = sizing;
  const have = pool.nodes.length;
  const resize = (target: number, reason: string, expectedSeconds?: number): Operation => {
    const params = { ...inPool(cluster, pool), size: target, nodes: Math.min(target, size?.size ?? target), allReady };
    return operation("resize-pool", subjectOf(pool), params, { reason, ...(expectedSeconds && { expectedSeconds }) });
  };
  const wasAuto = pool.values.scaling_config?.enable === true;
  // ACK refuses a size in the call that ends auto scaling, and what size it then assumes is not documented.
  const pinned = wasAuto
    ? [...stopRefills(cluster, pool), resize(Math.max(have, pool.totalNodes), `stays at ${count(have, "node")}`, 5)]
    : [];
  if (!size) return pinned;
  const afterPinning = (operations: Operation[]): Operation[] =>
    wasAuto ? [...pinned, ...operations.map(later)] : operations;
  const removed = shrink(planning, sizing, size.size);
  if (removed.length > 0) return afterPinning([...(wasAuto ? [] : stopRefills(cluster, pool)), ...removed]);
  if (have < size.size) {
    const target = Math.max(size.size, pool.totalNodes);
    return afterPinning([
      resize(target, `${have} to ${count(size.size, "node")}${origin(size)}: adds ${size.size - have}`),
    ]);
  }
  if (allReady && readyCount(pool) < size.size)
    return afterPinning([resize(have, `waits until its ${count(have, "node")} are Ready`)]);
  return wasAuto ? pinned : stopRefills(cluster, pool);
}

/** The bounds that an auto-scaling pool should have. Undefined, with a refusal, if there can be none. */
export function wantedBounds(
  { plan }: Planning,
  path: string,
  wanted: PoolValues,
  size?: WantedSize,
  live: PoolValues = {},
): Bounds | undefined {
  const current = live.scaling_config?.enable ? live.scaling_config : {};
  const max = wanted.scaling_config?.max_size ?? current.max_size;
  const min = size?.size ?? current.min_size ?? 0;
  if (max === undefined)
    plan.refuse("InvalidSize", `${path}.scaling_config.max_size`, "is needed to turn auto scaling on");
  else if (min > max)
    plan.refuse(
      "InvalidSize",
      `${path}.scaling_config.max_size`,
      `is ${max}, below the wanted minimum of ${min}; raise it, or ask for fewer`,
    );
  else return { min, max, type: current.enable ? undefined : wanted.scaling_config?.type };
  return undefined;
}

function autoSize(planning: Planning, sizing: Sizing): Operation[] {
  const { cluster, pool, wanted, path, size, allReady } = sizing;
  const bounds = wantedBounds(planning, path, wanted, size, pool.values);
  if (!bounds) return [];
  const { enable, min_size = 0, max_size = 0 } = pool.values.scaling_config ?? {};
  const have = pool.nodes.length;
  const setBounds = (to: Bounds): Operation => {
    const adds = to.min - have;
    const what = `${enable ? `auto scaling from ${min_size}-${max_size} to` : "turns on auto scaling with"} ${to.min}-${to.max} nodes`;
    const params = { ...inPool(cluster, pool), bounds: to, nodes: to.min, allReady };
    const reason = `${what}${size ? origin(size) : ""}: ${adds > 0 ? `adds ${adds}` : "its nodes stay"}`;
    return operation("resize-pool", subjectOf(pool), params, { reason, ...(adds <= 0 && { expectedSeconds: 5 }) });
  };
  const removed = shrink(planning, sizing, bounds.max);
  if (removed.length === 0) {
    const isShort = (allReady ? readyCount(pool) : have) < bounds.min;
    return !enable || isShort || min_size !== bounds.min || max_size !== bounds.max ? [setBounds(bounds)] : [];
  }
  // A maximum below the live count would take nodes undrained, and the old minimum would bring them back.
  const lowered = min_size > bounds.min ? [setBounds({ min: bounds.min, max: Math.max(max_size, have) })] : [];
  const last = !enable || max_size !== bounds.max ? [{ ...setBounds(bounds), phase: PHASE.shrink }] : [];
  return [...(enable ? lowered : stopRefills(cluster, pool)), ...removed, ...last];
}

/** Nodes that were once Ready may fail without stopping every apply. Those that we added and that never joined may not. */
function hasNotComeUp({ plan, input }: Planning, pool: LivePool): boolean {
  const stragglers = pool.nodes.filter(({ id }) => input.memory.known[id]?.role === "straggler");
  plan.lessons.push({ forget: stragglers.filter(({ ready }) => ready).map(({ id }) => id) });
  const isOverdue = ({ createdAt }: LiveNode): boolean => input.now - createdAt >= JOIN_LIMIT_MS;
  return stragglers.some(({ ready }) => !ready) || (readyCount(pool) === 0 && pool.nodes.some(isOverdue));
}

/** The operations that bring an existing pool to its size or bounds. */
export function sizeOperations(planning: Planning, given: Sizing): Operation[] {
  const sizing = { ...given, allReady: given.allReady || hasNotComeUp(planning, given.pool) || undefined };
  const { plan, input } = planning;
  const { pool, wanted, path, size } = sizing;
  const isAuto = wanted.scaling_config?.enable ?? pool.values.scaling_config?.enable ?? false;
  if (isAuto && !wanted.scaling_config && wanted.desired_size !== undefined) {
    plan.warn(
      `${path}.desired_size`,
      "sets the minimum, because the pool scales automatically; to end that, write scaling_config: {enable: false}",
    );
  }
  const operations = isAuto ? autoSize(planning, sizing) : fixedSize(planning, sizing);
  const unready = pool.nodes.filter(({ ready }) => !ready);
  const joining = unready.filter(({ failed, createdAt }) => !failed && input.now - createdAt < JOIN_LIMIT_MS);
  if (pool.state === "initial" || (operations.length > 0 && RESIZING_STATES.includes(pool.state))) {
    plan.waits.push(`pool ${pool.name} is ${pool.state}`);
  } else if (operations.length === 0 && joining.length > 0 && readyCount(pool) < (size?.size ?? 0)) {
    plan.waits.push(
      `${count(joining.length, "node")} of pool ${pool.name} ${joining.length > 1 ? "are" : "is"} joining`,
    );
  } else if (operations.length === 0 && unready.length > 0) {
    plan.warn(
      path,
      `not Ready: ${some(unready.map(({ id }) => id))}; replace with ackflow scale ${input.spec.name} ${pool.specName} ${pool.nodes.length} --remove ID`,
    );
  }
  return operations;
}
