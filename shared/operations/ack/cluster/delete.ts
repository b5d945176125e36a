import { ACK } from "../../../cloud/apis.ts";
import { unlessNotFound } from "../../../cloud/errors.ts";
import type { AckParams } from "../../../plan/ack/actions.ts";
import type { Performer } from "../../contract.ts";
import { readPoolsOf } from "../pool/read.ts";
import { followDeletion, write } from "../tasks.ts";
import { listClusters, readCluster } from "./read.ts";

const unlessEmpty = <T>(items?: T[]): T[] | undefined => (items?.length ? items : undefined);

export const deleteCluster: Performer<AckParams["delete-cluster"]> = {
  async prepare(site, { clusterId, poolIds, retain_resources, delete_options }) {
    const cluster = await unlessNotFound(readCluster(site, clusterId));
    if (!cluster) return { state: "outdated", why: "it was not found" };
    if (/^delet(ing|ed)$/.test(cluster.state)) return { state: "pending" };
    const added = (await readPoolsOf(site, cluster)).find(({ id }) => !poolIds.includes(id));
    if (added) return { state: "outdated", why: `it has gained the pool ${added.name}` };
    const query = { retain_resources: unlessEmpty(retain_resources), delete_options: unlessEmpty(delete_options) };
    return write(site, ACK.DeleteCluster, { ids: [clusterId], query });
  },

  check: (site, { clusterId, poolIds }, receipt) =>
    followDeletion(
      site,
      receipt,
      [clusterId, ...poolIds],
      async () => (await unlessNotFound(readCluster(site, clusterId)))?.state,
      async () => (await listClusters(site)).some(({ cluster_id }) => cluster_id === clusterId),
    ),
};
