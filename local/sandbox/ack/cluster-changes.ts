import { type Action, type Call, type Ending, invalid, startTask } from "../action.ts";
import type { Wire } from "../world.ts";
import { addMasters, checkName } from "./clusters.ts";
import { ackAction } from "./models.ts";
import { type Cluster, clusterOf, idleCluster, merge, taskCluster } from "./state.ts";

type Changes = Partial<Pick<Cluster, "fields" | "log" | "audit" | "encryption">>;

function change(call: Call, cluster: Cluster, details: Changes, seconds = 5, type = "cluster_modify"): Wire {
  return {
    cluster_id: cluster.id,
    task_id: startTask(call, seconds, { ending: "clusterChanged", type, clusterId: cluster.id, details }).id,
  };
}

function modifiedFields(call: Call, cluster: Cluster): Wire {
  const {
    cluster_name: name,
    enable_rrsa,
    api_server_custom_cert_sans: sans,
    client_token: _token,
    ...rest
  } = call.body;
  const { fields } = cluster;
  if (name !== undefined) checkName(call, cluster.region, name, cluster);
  if (rest.cluster_spec && !(rest.cluster_spec.startsWith("ack.pro") && fields.cluster_spec?.startsWith("ack.pro"))) {
    throw invalid("cluster_spec can only move between Pro tiers");
  }
  if (rest.control_plane_config && fields.cluster_type !== "Kubernetes")
    throw invalid("control_plane_config is for dedicated clusters");
  if (rest.control_plane_config?.size <= cluster.masters.length)
    throw invalid("size must be above the present number of masters");
  if (enable_rrsa && Number(fields.current_version.split(".")[1]) < 22) throw invalid("RRSA needs version 1.22.3");
  // Seen on the real cloud: beside cluster_spec, this field was skipped, and the task succeeded.
  if (rest.cluster_spec) delete rest.deletion_protection;
  const names = sans?.subject_alternative_names ?? [];
  return {
    ...rest,
    name,
    rrsa_config: enable_rrsa === undefined ? undefined : { enabled: enable_rrsa },
    extra_sans: sans && (sans.action === "overwrite" ? names : [...(fields.extra_sans ?? []), ...names]),
  };
}

export const clusterChangeActions: Action[] = [
  ackAction("ModifyCluster", "PUT /api/v2/clusters/:cluster", (call) => {
    const cluster = idleCluster(call, "failed");
    return change(call, cluster, { fields: modifiedFields(call, cluster) });
  }),

  ackAction("MigrateCluster", "POST /clusters/:cluster/migrate", (call) => {
    const cluster = idleCluster(call);
    if (cluster.fields.cluster_spec !== "ack.standard") throw invalid("only a Basic cluster can be migrated");
    return change(call, cluster, { fields: { cluster_spec: "ack.pro.small" } }, 300, "cluster_migrate");
  }),

  ackAction("CheckControlPlaneLogEnable", "GET /clusters/:cluster/controlplanelog", (call) => clusterOf(call).log),
  ackAction("UpdateControlPlaneLog", "PUT /clusters/:cluster/controlplanelog", (call) => {
    const reset = call.world.settings.blocksMerge ? {} : { components: [], log_ttl: "30" };
    return change(call, idleCluster(call), { log: { ...reset, ...call.body } });
  }),

  ackAction("GetClusterAuditProject", "GET /clusters/:cluster/audit", (call) => clusterOf(call).audit),
  ackAction("UpdateClusterAuditLogConfig", "PUT /clusters/:cluster/audit_log", (call) =>
    change(call, idleCluster(call), {
      audit: { audit_enabled: !call.body.disable, sls_project_name: call.body.sls_project_name },
    }),
  ),

  ackAction("UpdateKMSEncryption", "PUT /clusters/:cluster/kms", (call) => {
    const { disable_encryption = false, kms_key_id } = call.body;
    change(call, idleCluster(call), {
      encryption: { DisableEncryption: disable_encryption, EncryptionKMSKeyId: kms_key_id },
    });
  }),
];

export const clusterChangeEndings: Record<string, Ending> = {
  clusterChanged(world, task) {
    if (task.error) return;
    const cluster = taskCluster(world, task);
    const { control_plane_config: masters, ...fields } = task.details.fields ?? {};
    merge(cluster, { ...task.details, fields }, world.settings.blocksMerge ? 3 : 1);
    if (masters) merge(cluster.fields.control_plane_config, masters, 0);
    addMasters(world, cluster, task.endsAt);
  },
};
