import { scaleInOf } from "../../../spec/pool/table.ts";
import { count, some } from "../../phrases.ts";
import { type Leftover, PHASE } from "../../plan.ts";
import { leftoverOf } from "../../victims.ts";
import { clusterSubject, operation } from "../actions.ts";
import type { LiveCluster, Planning } from "../observed.ts";
import { planNewPools } from "../pool/pools.ts";
import { doubtUnlisted, removals } from "../pool/removal.ts";
import { planClusterCreation } from "./create.ts";

function retainedResources({ input, observed }: Planning): Leftover[] {
  const { retain_resources = [], delete_options = [] } = input.spec.cluster ?? {};
  const named = retain_resources.map((id) => {
    const type = observed.resources.find((resource) => resource.id === id)?.type ?? "resource";
    return { id, type, why: "named in retain_resources: it may keep costing" };
  });
  const kept = observed.resources.filter(({ id, optionType, createdByAck, deletedByDefault }) => {
    const mode = delete_options.find(({ resource_type }) => optionType && resource_type === optionType)?.delete_mode;
    return createdByAck && !retain_resources.includes(id) && (mode ? mode === "retain" : !deletedByDefault);
  });
  return [
    ...named,
    ...kept.map(({ id, type }) => ({ id, type, why: "ACK keeps it (see delete_options): it may keep costing" })),
  ];
}

function addDeletion(planning: Planning, cluster: LiveCluster, reason: string, phase: number): void {
  const { plan, input, observed } = planning;
  const { pools } = observed;
  for (const { name, owner } of pools) {
    if (owner === undefined || owner === input.owner) continue;
    plan.refuse("NotOurs", "cluster", `its pool ${name} belongs to the spec ${owner}; destroy that spec first`);
  }
  const { retain_resources, delete_options } = input.spec.cluster ?? {};
  const params = { clusterId: cluster.id, retain_resources, delete_options, poolIds: pools.map(({ id }) => id) };
  const subscriptions = pools.flatMap(({ nodes }) =>
    nodes.filter((node) => node.origin === "pool").flatMap(leftoverOf),
  );
  const masters = cluster.values.master_instance_charge_type === "PrePaid";
  plan.add(
    operation("delete-cluster", clusterSubject(cluster.name), params, {
      reason,
      phase,
      effects: [
        `delete cluster ${cluster.name} (${cluster.id})`,
        ...pools.map(({ name, id }) => `delete pool ${name} (${id})`),
      ],
      leaves: [
        ...subscriptions,
        ...(masters
          ? [{ id: cluster.id, type: "master instances", why: "subscriptions: they keep costing until they expire" }]
          : []),
        ...retainedResources(planning),
      ],
    }),
  );
}

function refuseProtected({ plan }: Planning, cluster: LiveCluster): void {
  plan.refuse(
    "DeletionProtected",
    "cluster.deletion_protection",
    `${cluster.id} is protected; apply the spec with deletion_protection: false first`,
  );
}

export function planClusterDeletion(planning: Planning, cluster: LiveCluster): void {
  const { plan, observed } = planning;
  if (cluster.values.deletion_protection) refuseProtected(planning, cluster);
  for (const pool of observed.pools) {
    doubtUnlisted(plan, pool);
    const attached = pool.nodes.filter(({ origin }) => origin !== "pool");
    const victims = attached.map((node) => ({ node, why: "attached: it leaves before the cluster goes" }));
    // Pods have nowhere to go, and a disruption budget would hold the drain up for ever.
    plan.add(...removals(cluster, pool, victims, { ...scaleInOf(undefined), drain: false, batch_size: 100 }, 0));
  }
  const pools = observed.pools.map(({ name, nodes }) => `${name} (${count(nodes.length, "node")})`);
  const reason = `is destroyed${pools.length > 0 ? `, with its pools ${some(pools, 20)}; nodes are not drained` : ""}`;
  addDeletion(planning, cluster, reason, PHASE.last);
}

export function planFailedCluster(planning: Planning, cluster: LiveCluster): void {
  const { plan, input, observed } = planning;
  if (input.memory.known[cluster.id]?.ran || observed.pools.some(({ totalNodes }) => totalNodes > 0)) {
    plan.refuse(
      "ClusterUnusable",
      "cluster",
      `${cluster.id} has run, and is now failed; ackflow never replaces such a cluster: look at it in the ACK console`,
    );
    return;
  }
  if (cluster.values.deletion_protection && input.spec.cluster?.deletion_protection !== false)
    refuseProtected(planning, cluster);
  else if (cluster.values.deletion_protection) {
    const params = { clusterId: cluster.id, call: "ModifyCluster", values: { deletion_protection: false } };
    plan.add(
      operation("update-cluster", clusterSubject(cluster.name), params, { reason: "lifts its deletion protection" }),
    );
  }
  addDeletion(planning, cluster, "its creation failed, and it never ran", PHASE.cluster);
  planClusterCreation(planning, true);
  planNewPools(planning);
}
