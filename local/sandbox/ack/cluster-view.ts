import { chinaTime, type Wire, type World } from "../world.ts";
import { MODELS, membersOf } from "./models.ts";
import { type Cluster, clusterState, livingPools } from "./state.ts";

export function describeCluster(world: World, cluster: Cluster): Wire {
  const { id, region, fields, request, tags, encryption } = cluster;
  const state = clusterState(world, cluster);
  const isNew = state === "initial";
  const urls = {
    api_server_endpoint: request.endpoint_public_access ? "https://192.0.2.10:6443" : "",
    intranet_api_server_endpoint: "https://100.64.0.10:6443",
  };
  const oidc = {
    issuer: `https://oidc.example.com/${id},https://kubernetes.default.svc`,
    oidc_name: `ack-rrsa-${id}`,
    oidc_arn: `acs:ram::1000000000000001:oidc-provider/ack-rrsa-${id}`,
  };
  const { login_password: _password, ...masters } = fields.control_plane_config ?? {};
  return {
    ...fields,
    cluster_id: id,
    region_id: region,
    state,
    created: chinaTime(cluster.createdAt),
    current_version: (isNew ? "v" : "") + fields.current_version,
    size: livingPools(cluster).reduce((sum, { nodes }) => sum + nodes.length, cluster.masters.length),
    tags:
      isNew && world.settings.tagsShowLate
        ? null
        : Object.entries({ ...tags, "ack.aliyun.com": id }).map(([key, value]) => ({ key, value })),
    master_url: isNew ? "" : JSON.stringify(urls),
    meta_data: JSON.stringify({
      Capabilities: { NodeCIDRMask: fields.node_cidr_mask, ProxyMode: fields.proxy_mode, ...encryption },
    }),
    rrsa_config: fields.rrsa_config.enabled ? { enabled: true, ...oidc } : { enabled: false },
    control_plane_config: fields.control_plane_config && masters,
  };
}

/** A list has fewer fields than a description: those of the SDK's model. */
export function listCluster(world: World, cluster: Cluster): Wire {
  const model = MODELS.DescribeClustersForRegionResponseBodyClusters;
  const members = model ? membersOf(model) : new Map();
  return Object.fromEntries(Object.entries(describeCluster(world, cluster)).filter(([key]) => members.has(key)));
}

export function resourcesOf({ id, request, log, addons }: Cluster): Wire[] {
  const resource = (resource_type: string, prefix: string, isDeleted: boolean, more: Wire = {}): Wire => ({
    cluster_id: id,
    instance_id: `${prefix}-${id.slice(1, 17)}`,
    resource_type,
    state: "CREATE_COMPLETE",
    auto_create: 1,
    creator_type: "system",
    delete_behavior: { delete_by_default: isDeleted, changeable: !isDeleted },
    ...more,
  });
  const ingress = {
    creator_type: "addon",
    associated_object: { kind: "Service", namespace: "kube-system", name: "nginx-ingress-lb" },
  };
  return [
    ...(addons["nginx-ingress-controller"] ? [resource("SLB", "lb-ingress", true, ingress)] : []),
    resource("ALIYUN::SLB::LoadBalancer", "lb", true),
    ...(request.snat_entry ? [resource("ALIYUN::VPC::NatGateway", "ngw", true)] : []),
    ...(log.components.length > 0
      ? [resource("SLS", "k8s-log", false, { extra_info: { type: "SLS_ControlPlane" } })]
      : []),
  ];
}
