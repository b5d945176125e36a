import { ACK } from "../../../cloud/apis.ts";
import { diff, fingerprints } from "../../../fields/diff.ts";
import { type JsonObject, setPath } from "../../../fields/json.ts";
import { encodeValues, updatePath } from "../../../fields/wire.ts";
import type { AckParams } from "../../../plan/ack/actions.ts";
import { clusterRowsOf } from "../../../plan/ack/cluster/create.ts";
import type { Performer, Site } from "../../contract.ts";
import { withClearPassword } from "../../login.ts";
import { followUpdate, write } from "../tasks.ts";
import { busyCluster, readCluster, withLogSettings } from "./read.ts";

type Params = AckParams["update-cluster"];

async function bodyOf(site: Site, { call, values, masterCount, kms_encryption_context }: Params): Promise<JsonObject> {
  // The call can only mean "to Pro", and the current API takes no target.
  if (call === "MigrateCluster") return {};
  if (call === "UpdateClusterAuditLogConfig") {
    const { enabled = true, sls_project_name } = values.audit_log_config ?? {};
    return { disable: !enabled, sls_project_name };
  }
  const body = encodeValues(
    clusterRowsOf(site.kind),
    await withClearPassword(site, values, kms_encryption_context),
    updatePath,
  );
  if (values.custom_san !== undefined) setPath(body, "api_server_custom_cert_sans.action", "overwrite");
  if (masterCount) setPath(body, "control_plane_config.size", masterCount);
  return body;
}

export const updateCluster: Performer<Params> = {
  async prepare(site, params) {
    return write(site, ACK[params.call as keyof typeof ACK], {
      ids: [params.clusterId],
      body: await bodyOf(site, params),
    });
  },

  check(site, { clusterId, values, masterCount }, receipt) {
    const rows = clusterRowsOf(site.kind);
    const lesson = { known: { [clusterId]: { sent: { values: fingerprints(rows, values), complete: false } } } };
    return followUpdate(site, receipt, lesson, async () => {
      const cluster = await withLogSettings(site, await readCluster(site, clusterId), values);
      const { differences, unknown } = diff(rows, values, cluster.values);
      const applied = masterCount ? cluster.masterCount === masterCount : differences.length + unknown.length === 0;
      return { busy: busyCluster(cluster), applied };
    });
  },
};
