export const pool = (name, more = {}) => ({
  node_pool_name: name,
  vswitch_ids: ["vsw-a1", "vsw-b1"],
  instance_types: ["ecs.g7.xlarge"],
  ...("password" in more || "kms_encrypted_password" in more ? {} : { key_name: "ops" }),
  ...more,
});

export const managed = (pools = [], cluster = {}, top = {}) => ({
  name: "shop",
  region: "cn-hangzhou",
  kind: "managed",
  cluster: { vswitch_ids: ["vsw-a1", "vsw-b1"], pod_cidr: "172.20.0.0/16", service_cidr: "172.21.0.0/20", ...cluster },
  node_pools: pools,
  ...top,
});

export const dedicated = (pools = [], cluster = {}) => ({
  ...managed(pools),
  kind: "dedicated",
  cluster: {
    master_vswitch_ids: ["vsw-a1", "vsw-b1", "vsw-c1"],
    master_instance_types: ["ecs.g7.xlarge", "ecs.g7.xlarge", "ecs.g7.xlarge"],
    pod_cidr: "172.20.0.0/16",
    service_cidr: "172.21.0.0/20",
    ...cluster,
  },
});

/** A cluster with one pool, web. */
export const shop = (size, web = {}, cluster = {}) => managed([pool("web", { desired_size: size, ...web })], cluster);

/** Pools in somebody else's cluster. */
export const guest = (clusterId, pools) => ({
  name: "guest",
  region: "cn-hangzhou",
  kind: "managed",
  cluster_id: clusterId,
  node_pools: pools,
});
