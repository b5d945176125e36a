import { addPool } from "../../local/sandbox/ack/pools.ts";
import { livingPools } from "../../local/sandbox/ack/state.ts";
import { pool } from "../support/specs.ts";

import { PASSWORD } from "./checker.ts";

const tagOf = ({ blocks }, name) => blocks.scaling_group.tags.find(({ key }) => key === name)?.value;
const nameOf = (one) => tagOf(one, "ackflow.pool") ?? one.blocks.nodepool_info.name;

/** Random specs of a managed or dedicated cluster, and what the cloud must look like under them. */
export class AckWorkload {
  /** Every size that has been asked for, by pool. */
  sizes = { a: [], b: [] };
  /** Pools whose size a hold or a schedule may have set. */
  isHeld = new Set();
  hasTimer;
  ownsDefaultPool = false;
  rig;
  random;
  make;

  constructor(rig, random, make) {
    Object.assign(this, { rig, random, make, hasTimer: random.chance(0.2) });
  }

  get clusters() {
    return Object.values(this.rig.world.clusters).filter(({ restingState }) => restingState !== "deleted");
  }

  get ours() {
    return this.clusters.flatMap(livingPools).filter((one) => tagOf(one, "ackflow.owner"));
  }

  poolSpec(name) {
    const { pick, chance, below } = this.random;
    const size = below(6);
    const sizing = pick(
      { desired_size: size, scaling_config: { enable: false } },
      { desired_size: size, scaling_config: { enable: false } },
      { scaling_config: { min_size: size, max_size: size + below(3) } },
    );
    this.sizes[name].push(size);
    const other = below(size + 1);
    const steps = [
      { cron: "0,30 * * * *", size },
      { cron: "15,45 * * * *", size: other },
    ];
    const isScheduled = this.hasTimer && chance(0.5);
    if (isScheduled) this.sizes[name].push(other);
    if (isScheduled) this.isHeld.add(name);
    return pool(name, {
      ...(isScheduled && { schedule: { timezone: "UTC", steps } }),
      ...sizing,
      ...(chance(0.3) && { password: `${PASSWORD}${below(2)}` }),
      soc_enabled: chance(0.2),
      system_disk_size: pick(40, 40, 60),
      labels: pick([], [{ key: "tier", value: pick("x", "y") }]),
      scale_in: { batch_size: pick(1, 2, 10) },
    });
  }

  spec() {
    const { chance, pick } = this.random;
    const pools = ["a", "b"].filter(() => chance(0.75)).map((name) => this.poolSpec(name));
    if (chance(0.25)) pools.push(pool("own", { instances: ["i-one", "i-two"].filter(() => chance(0.6)) }));
    return this.make(pools, {
      tags: { env: pick("test", "prod") },
      timezone: pick("UTC", "UTC", "Asia/Shanghai"),
      version: pick("1.32", "1.32", "1.32", "1.33"),
    });
  }

  scaling() {
    const [name, size] = [this.random.pick("a", "b"), this.random.below(6)];
    this.sizes[name].push(size);
    this.isHeld.add(name);
    return { pool: name, size };
  }

  /** What other people, and the market, do meanwhile. */
  meddle() {
    const { world, clock } = this.rig;
    const { pick, below } = this.random;
    const cluster = this.clusters.find(({ restingState }) => restingState === "running");
    pick(
      () => Object.assign(world.settings.stock, { "ecs.g7.xlarge": below(4) }),
      () =>
        Object.assign(world.settings, {
          undrainable: this.ours.flatMap(({ nodes }) => nodes.slice(-1).map(({ id }) => id)),
        }),
      () => Object.assign(world.settings, { unattachable: ["i-one"] }),
      () => cluster && Object.assign(cluster.tags, { theirs: "1" }),
      () =>
        cluster &&
        !livingPools(cluster).some((one) => nameOf(one) === "theirs") &&
        addPool(world, cluster, { nodepool_info: { name: "theirs" } }, clock.now()),
    )();
  }

  heal() {
    this.hasTimer = false;
    Object.assign(this.rig.world.settings, { stock: {}, undrainable: [], unattachable: [] });
  }

  checkWrite({ action, ids, query, body }, { violate, requests }) {
    const target = this.rig.world.clusters[ids.cluster]?.pools[ids.pool];
    if (this.clusters.length > 1) violate("Once", "there are two clusters");
    const names = this.ours.map(({ blocks }) => blocks.nodepool_info.name);
    if (new Set(names).size < names.length) violate("Once", `there are two pools of one name: ${names}`);
    if (target && !tagOf(target, "ackflow.owner") && !(this.ownsDefaultPool && target.blocks.nodepool_info.is_default))
      violate("Only ours", `${action} was sent to the pool ${nameOf(target)}`);
    if (query.tag_keys?.includes("theirs")) violate("Only ours", "somebody else's tag was removed");
    const asked = target && this.sizes[nameOf(target)];
    const grown = body.count && target && target.nodes.length + body.count;
    const size = grown || (body.scaling_group?.desired_size ?? body.auto_scaling?.min_instances);
    if (asked && size > Math.max(...asked)) violate("Once", `pool ${nameOf(target)} was sent the size ${size}`);
    if (action !== "RemoveNodePoolNodes") return;
    const left = target.nodes.length - JSON.parse(query.instance_ids).length;
    const mayBeEmptied = [...requests.values()].some(({ isApproved }) => isApproved);
    if (asked && left < Math.min(...asked) && !mayBeEmptied)
      violate("Once", `pool ${nameOf(target)} is left with ${left} nodes`);
    if (
      query.drain_node === "false" &&
      [...requests.values()].some((request) => request.action === "destroy" && request.isApproved)
    ) {
      for (const id of JSON.parse(query.instance_ids).filter((one) => /^i-(one|two)$/.test(one)))
        this.mayGoUndrained.add(id);
    }
  }

  mayGoUndrained = new Set();

  checkEnd({ violate }) {
    for (const { id, left, isReleased } of Object.values(this.rig.world.instances)) {
      if (left === "undrained" && !this.mayGoUndrained.has(id)) violate("Drained", `${id} left undrained`);
      if (isReleased && /^i-(one|two)$/.test(id)) violate("Drained", `${id} was attached, and was released`);
    }
  }

  /** How the cloud falls short of a request that has succeeded. */
  lacks({ action, spec }) {
    const [cluster] = this.clusters;
    if (action === "destroy") return cluster ? ["the cluster exists"] : [];
    if (action === "plan") return [];
    if (!cluster) return ["there is no cluster"];
    const names = this.ours.map(({ blocks }) => blocks.nodepool_info.name);
    const facts = [
      [cluster.tags.env, spec.cluster.tags.env],
      ...this.clusterFacts(spec.cluster, cluster),
      [names.sort(), spec.node_pools.map((one) => one.node_pool_name).sort()],
      ...spec.node_pools.flatMap((wanted) => {
        const live = this.ours.find((one) => nameOf(one) === wanted.node_pool_name);
        return live ? this.poolFacts(wanted, live) : [];
      }),
    ];
    return facts
      .map((pair) => pair.map((value) => JSON.stringify(value)))
      .filter(([live, wanted]) => live !== wanted)
      .map(([live, wanted]) => `found ${live} for ${wanted}`);
  }

  /** Pairs of what is live and what is wanted. */
  clusterFacts(wanted, { fields }) {
    return [
      [fields.timezone, wanted.timezone],
      [fields.current_version >= wanted.version, true],
    ];
  }

  poolFacts(wanted, { nodes, blocks }) {
    if (wanted.instances) return [[nodes.map(({ id }) => id).sort(), wanted.instances]];
    const { min_size = wanted.desired_size, max_size = wanted.desired_size } = wanted.scaling_config;
    const isSized = this.isHeld.has(wanted.node_pool_name) || (min_size <= nodes.length && nodes.length <= max_size);
    return [
      [isSized || `${nodes.length} nodes in ${wanted.node_pool_name}`, true],
      [blocks.scaling_group.system_disk_size, wanted.system_disk_size],
      [blocks.scaling_group.soc_enabled, wanted.soc_enabled],
      [blocks.kubernetes_config.labels, wanted.labels],
      [blocks.auto_scaling.enable, wanted.scaling_config.enable ?? true],
    ];
  }
}
