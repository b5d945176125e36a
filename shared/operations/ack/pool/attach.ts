import { ACK } from "../../../cloud/apis.ts";
import type { AckParams } from "../../../plan/ack/actions.ts";
import { some } from "../../../plan/phrases.ts";
import type { Performer } from "../../contract.ts";
import { withClearPassword } from "../../login.ts";
import { failed, followTask, settling, write } from "../tasks.ts";
import { busyPool, readNodes, readPool } from "./read.ts";
import { awaitReady } from "./readiness.ts";

export const attachInstances: Performer<AckParams["attach-instances"]> = {
  step: "attach-instances",

  async prepare(site, params) {
    const { clusterId, poolId, format_disk, keep_instance_name } = params;
    const nodes = await readNodes(site, params);
    // Attaching a node again would erase its disk again.
    const instances = params.ids.filter((id) => !nodes.some((node) => node.id === id));
    if (instances.length === 0) return { state: "pending" };
    const { password } = await withClearPassword(site, params, params.kms_encryption_context);
    return write(site, ACK.AttachInstancesToNodePool, {
      ids: [clusterId, poolId],
      body: { instances, format_disk, keep_instance_name, password },
    });
  },

  async check(site, params, receipt) {
    const outcome = await followTask(site, receipt, async (taskSucceeded) => {
      const busy = taskSucceeded ? undefined : busyPool(await readPool(site, params));
      if (busy) return { state: "pending", detail: busy };
      const nodes = await readNodes(site, params);
      const missing = params.ids.filter((id) => !nodes.some((node) => node.id === id));
      if (missing.length === 0) return awaitReady(site, receipt, nodes, params.ids.length);
      if (!taskSucceeded) return { state: "absent" };
      const notJoined = failed(
        "InstancesNotAttached",
        `not in the pool after the task succeeded: ${some(missing, 100)}`,
      );
      return settling(site, receipt, "unlistedAt", "waiting for the node list") ?? notJoined;
    });
    return { ...outcome, lesson: { forget: params.ids } };
  },
};
