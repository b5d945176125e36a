# yaml-language-server: $schema=../schema/spec.schema.json
name: office
region: cn-hangzhou
kind: managed
cluster:
  vswitch_ids: [vsw-a1, vsw-b1]
  pod_cidr: 172.20.0.0/16
  service_cidr: 172.21.0.0/20
node_pools:
  - node_pool_name: web
    vswitch_ids: [vsw-a1, vsw-b1]
    instance_types: [ecs.g7.xlarge]
    key_name: ops
    desired_size: 2
    schedule:
      timezone: Asia/Shanghai
      calendar: CN
      periods:
        - { name: office, days: workdays, from: "08:30", to: "20:00", size: 10 }
        - { name: on call, days: days_off, from: "10:00", to: "18:00", size: 4 }
