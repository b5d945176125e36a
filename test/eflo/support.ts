import { settle } from "../../local/sandbox/dispatch.ts";
import { livingClusters } from "../../local/sandbox/eflo/state.ts";

export const group = (name, ids, more = {}) => ({
  node_group_name: name,
  zone_id: "cn-hangzhou-h",
  machine_type: "efg2.C48cA3sen",
  image_id: "i-image1",
  nodes: ids?.map((node_id) => ({ node_id, login_password: 'Node-"Passw0rd' })),
  ...more,
});

export const eflo = (node_groups, cluster = {}, top = {}) => ({
  name: "train",
  region: "cn-hangzhou",
  kind: "eflo",
  cluster: { cluster_type: "Lite", node_groups, ...cluster },
  ...top,
});

export const destroy = { action: "destroy", name: "train", approve: true };

export function clustersOf({ world, clock }) {
  settle(world, clock.now());
  return livingClusters(world);
}

/** The node ids of each group, in the only cluster. */
export function layoutOf(cloud) {
  const [{ groups, nodes }, ...others] = clustersOf(cloud);
  if (others.length > 0) throw new Error("there is a second cluster");
  const idsIn = (id) =>
    Object.keys(nodes).filter((node) => nodes[node].groupId === id && nodes[node].state === "Using");
  return Object.entries(groups).map(([id, { fields }]) => [fields.NodeGroupName, ...idsIn(id).sort()].join(" "));
}
