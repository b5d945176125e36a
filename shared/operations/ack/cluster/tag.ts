import { ACK } from "../../../cloud/apis.ts";
import { tagMap } from "../../../fields/collections.ts";
import type { AckParams } from "../../../plan/ack/actions.ts";
import type { Performer } from "../../contract.ts";
import { followUpdate, write } from "../tasks.ts";
import { readCluster } from "./read.ts";

/** Adds and removes by key. ModifyClusterTags would replace everybody's tags. */
export const tagCluster: Performer<AckParams["tag-cluster"]> = {
  async prepare(site, { clusterId, set, unset }) {
    const resource = { region_id: site.region, resource_type: "CLUSTER", resource_ids: [clusterId] };
    if (set) return write(site, ACK.TagResources, { body: { ...resource, tags: tagMap.encode(set) } });
    return write(site, ACK.UntagResources, { query: { ...resource, tag_keys: unset } });
  },

  check(site, { clusterId, set = {}, unset = [] }, receipt) {
    return followUpdate(site, receipt, undefined, async () => {
      const { tags } = await readCluster(site, clusterId);
      return {
        applied:
          Object.entries(set).every(([key, value]) => tags[key] === value) &&
          !unset.some((key) => Object.hasOwn(tags, key)),
      };
    });
  },
};
