import type { PoolSpec } from "../spec/pool/table.ts";

/** A size that somebody asked for with `scale`. It outranks the spec. */
export interface Hold {
  size: number;
  /** Epoch milliseconds, as are all instants in records. */
  setAt: number;
  until?: number;
  reason?: string;
  /** The order of the request that set it. An older request replaces neither it nor its size. */
  order: number;
}

export interface WantedSize {
  size: number;
  setBy: "hold" | "spec";
}

/** The size that the spec itself gives a pool, if any. */
export function sizeInSpec(pool: PoolSpec): number | undefined {
  return pool.desired_size ?? (pool.scaling_config?.enable ? pool.scaling_config.min_size : undefined);
}

export function wantedSize(pool: PoolSpec, hold: Hold | undefined, now: number): WantedSize | undefined {
  if (hold && now < (hold.until ?? Infinity)) return { size: hold.size, setBy: "hold" };
  const size = sizeInSpec(pool);
  return size === undefined ? undefined : { size, setBy: "spec" };
}

export type Holds = Record<string, Hold>;
export type WantedSizes = Record<string, WantedSize>;

/** Looks up a pool by its name, which is the user's text and may be "constructor". */
export function ofPool<T>(byName: Record<string, T>, name: string): T | undefined {
  return Object.hasOwn(byName, name) ? byName[name] : undefined;
}

export function wantedSizes(pools: PoolSpec[], holds: Holds, now: number): WantedSizes {
  return Object.fromEntries(
    pools.flatMap((pool) => {
      const wanted = wantedSize(pool, ofPool(holds, pool.node_pool_name), now);
      return wanted ? [[pool.node_pool_name, wanted]] : [];
    }),
  );
}

/** The holds that outlive a newly accepted spec. One without an end gives way to a later change of the pool's size. */
export function survivingHolds(holds: Holds, before: PoolSpec[], after: PoolSpec[], order: number): Holds {
  return Object.fromEntries(
    after.flatMap((pool) => {
      const earlier = before.find(({ node_pool_name }) =>
        [pool.node_pool_name, pool.renamed_from].includes(node_pool_name),
      );
      const hold = earlier && ofPool(holds, earlier.node_pool_name);
      if (!earlier || !hold || pool.instances?.length) return [];
      const isReplaced = hold.until === undefined && hold.order < order && sizeInSpec(earlier) !== sizeInSpec(pool);
      return isReplaced ? [] : [[pool.node_pool_name, hold]];
    }),
  );
}
