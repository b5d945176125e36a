import { livingClusters } from "../../local/sandbox/eflo/state.ts";
import { eflo, group } from "../eflo/support.ts";
import { PASSWORD } from "./checker.ts";

/** Random specs of an Eflo cluster, and what the cloud must look like under them. */
export class EfloWorkload {
  rig;
  random;

  constructor(rig, random) {
    Object.assign(this, { rig, random });
  }

  get clusters() {
    return livingClusters(this.rig.world);
  }

  spec() {
    const { pick } = this.random;
    const places = ["e01-a", "e01-b", "e01-c"].map((node_id) => ({
      node_id,
      place: pick("gpu", "gpu", "cpu", "none"),
    }));
    const nodesOf = (name) =>
      places.filter(({ place }) => place === name).map(({ node_id }) => ({ node_id, login_password: PASSWORD }));
    const groups = pick(["gpu"], ["gpu", "cpu"]).map((name) => group(name, [], { nodes: nodesOf(name) }));
    return eflo(
      groups,
      { tags: { env: pick("test", "prod") }, resource_group_id: pick("rg-a", "rg-a", "rg-b") },
      { name: "shop" },
    );
  }

  meddle() {
    for (const { tags } of this.clusters) tags.theirs = "1";
  }

  heal() {}
  checkEnd() {}

  checkWrite({ action, query }, { violate }) {
    if (this.clusters.length > 1) violate("Once", "there are two clusters");
    if (action === "UntagResources" && Object.values(query).includes("theirs"))
      violate("Only ours", "somebody else's tag was removed");
  }

  lacks({ action, spec }) {
    const [cluster] = this.clusters;
    if (action === "destroy") return cluster ? ["the cluster exists"] : [];
    if (action === "plan") return [];
    if (!cluster) return ["there is no cluster"];
    const groupName = (id) => cluster.groups[id].fields.NodeGroupName;
    const nodes = Object.entries(cluster.nodes).map(
      ([id, { groupId, state }]) => `${groupName(groupId)} ${id} ${state}`,
    );
    const { node_groups, tags, resource_group_id } = spec.cluster;
    const wantedNodes = node_groups.flatMap((one) =>
      one.nodes.map(({ node_id }) => `${one.node_group_name} ${node_id} Using`),
    );
    const live = [
      cluster.tags.env,
      cluster.resourceGroupId,
      Object.keys(cluster.groups).map(groupName).sort(),
      nodes.sort(),
    ].join("; ");
    const wanted = [
      tags.env,
      resource_group_id,
      node_groups.map((one) => one.node_group_name).sort(),
      wantedNodes.sort(),
    ].join("; ");
    return live === wanted ? [] : [`found ${live} for ${wanted}`];
  }
}
