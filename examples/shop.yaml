# yaml-language-server: $schema=../schema/spec.schema.json
name: shop
region: cn-hangzhou
kind: managed
cluster:
  cluster_spec: ack.pro.small
  vswitch_ids: [vsw-a1, vsw-b1]
  pod_cidr: 172.20.0.0/16
  service_cidr: 172.21.0.0/20
  tags:
    team: storefront
node_pools:
  - node_pool_name: web
    vswitch_ids: [vsw-a1, vsw-b1]
    instance_types: [ecs.g7.xlarge]
    key_name: ops
    desired_size: 3
  - node_pool_name: batch
    vswitch_ids: [vsw-a1, vsw-b1]
    instance_types: [ecs.c7.2xlarge, ecs.c6.2xlarge]
    key_name: ops
    scaling_config: { min_size: 0, max_size: 20 }
    taints:
      - { key: batch, effect: NoSchedule }
