import { ACK } from "../../../cloud/apis.ts";
import type { AckParams } from "../../../plan/ack/actions.ts";
import type { Performer } from "../../contract.ts";
import { followUpdate, write } from "../tasks.ts";
import { busyPool, readPool } from "./read.ts";

export const upgradePool: Performer<AckParams["upgrade-pool"]> = {
  async prepare(site, { clusterId, poolId, body }) {
    const { kubelet } = await readPool(site, { clusterId, poolId });
    return write(site, ACK.UpgradeClusterNodepool, { ids: [clusterId, poolId], body }, { kubeletBefore: kubelet });
  },

  check: (site, params, receipt) =>
    followUpdate(site, receipt, params.lesson, async () => {
      const pool = await readPool(site, params);
      // The reported version proves something only if it has moved since the write.
      const hasMoved = pool.kubelet !== receipt.kubeletBefore && pool.kubelet === params.body.kubernetes_version;
      return { busy: busyPool(pool), applied: hasMoved };
    }),
};
