import type { Handover } from "../handovers.ts";
import { findClusters, readCluster, readGroups, specValuesOf } from "./read.ts";

export const efloHandover: Handover = {
  ids: /^i/,

  async describe(site, id) {
    const cluster = await readCluster(site, id);
    if (!cluster) return undefined;
    const values = specValuesOf(cluster, await readGroups(site, id));
    return { kind: site.kind, id, name: cluster.name, owner: cluster.owner, cluster: { values }, pools: [] };
  },

  async holdings(site, { spec, owner }) {
    const { ours, unfound } = await findClusters(site, owner, spec.name);
    return { clusters: ours, unfound };
  },
};
