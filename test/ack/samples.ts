/** Two values for every argument, that differ in every member; and the other arguments that they need. */
const flags = [true, false];
const ids = (prefix) => [`${prefix}-one`, `${prefix}-two`];
const lists = (prefix) => ids(prefix).map((id) => [id]);
const both = (members) =>
  [0, 1].map((which) => Object.fromEntries(Object.entries(members).map(([key, values]) => [key, values[which]])));
const listed = (members) => both(members).map((item) => [item]);
const amounts = [{ memory: "1Gi" }, { memory: "2Gi", cpu: "1" }];
const prePaid = { instance_charge_type: "PrePaid" };
const login = {
  key_name: [ids("key")],
  password: [["First-Passw0rd", "Second-Passw0rd"]],
  kms_encrypted_password: [["Zmlyc3Q=", "c2Vjb25k"]],
};

// biome-ignore format: one argument a line
export const POOL_SAMPLES = {
  ...login,
  type: [["ess", "edge"]],
  resource_group_id: [ids("rg")],
  auto_mode: [both({ enabled: flags })],
  eflo_node_group: [both({ cluster_id: ids("i"), group_id: ids("g") })],
  desired_size: [[1, 2]],
  scaling_config: [both({ enable: [true, true], min_size: [1, 2], max_size: [5, 6], type: ["cpu", "gpu"] })],
  instances: [[["i-one"], ["i-two"]]],
  vswitch_ids: [[["vsw-a1"], ["vsw-b1", "vsw-a1"]]],
  instance_types: [[["ecs.a", "ecs.b"], ["ecs.b", "ecs.a"]]],
  instance_patterns: [listed({ instance_family_level: ["EntryLevel", "EnterpriseLevel"], instance_type_families: lists("ecs"), instance_categories: lists("c"), excluded_instance_types: lists("x"), cpu_architectures: [["X86"], ["ARM"]], cores: [2, 4], min_cpu_cores: [1, 2], max_cpu_cores: [8, 16], memory: [0.5, 8], min_memory_size: [0.5, 4], max_memory_size: [16, 32] })],
  multi_az_policy: [["PRIORITY", "COST_OPTIMIZED"]],
  deployment_set_id: [ids("ds")],
  private_pool_options: [both({ private_pool_options_id: ids("eap"), private_pool_options_match_criteria: ["Target", "Open"] })],
  scaling_policy: [["recycle", "release"]],
  instance_charge_type: [["PrePaid", "PostPaid"]],
  period: [[1, 3], prePaid],
  period_unit: [["Month"], prePaid],
  auto_renew: [flags, prePaid],
  auto_renew_period: [[1, 2], prePaid],
  spot_strategy: [["SpotAsPriceGo", "NoSpot"]],
  spot_price_limit: [listed({ instance_type: ids("ecs"), price_limit: [0.7, 1.5] }), { spot_strategy: "SpotWithPriceLimit" }],
  spot_instance_pools: [[2, 0]],
  spot_instance_remedy: [flags],
  compensate_with_on_demand: [flags],
  on_demand_base_capacity: [[1, 0]],
  on_demand_percentage_above_base_capacity: [[20, 0]],
  image_id: [ids("m")],
  image_type: [["ContainerOS", "Ubuntu"]],
  system_disk_category: [["cloud_ssd", "cloud_auto"]],
  system_disk_categories: [[["cloud_ssd"], []]],
  system_disk_size: [[40, 60]],
  system_disk_performance_level: [["PL1", "PL2"]],
  system_disk_provisioned_iops: [[1000, 0]],
  system_disk_bursting_enabled: [flags],
  system_disk_encrypted: [flags],
  system_disk_encrypt_algorithm: [["aes-256"]],
  system_disk_kms_key: [ids("key")],
  system_disk_snapshot_policy_id: [ids("sp")],
  data_disks: [both({ size: [40, 80], name: ids("d"), device: ids("/dev/x"), encrypted: flags, kms_key_id: ids("key"), snapshot_id: ids("s"), auto_snapshot_policy_id: ids("sp"), auto_format: flags, file_system: ["ext4", "xfs"], mount_target: ids("/mnt") }).map((disk, which) => [{ ...disk, category: "cloud_essd", performance_level: `PL${which}` }, { category: "cloud_auto", provisioned_iops: 500 + which, bursting_enabled: !which }])],
  internet_charge_type: [["PayByTraffic", "PayByBandwidth"]],
  internet_max_bandwidth_out: [[10, 0]],
  security_group_ids: [lists("sg")],
  rds_instances: [[["rm-one"], []]],
  login_as_non_root: [flags],
  ram_role_name: [ids("role")],
  security_hardening_os: [flags],
  soc_enabled: [flags],
  instance_metadata_options: [both({ http_tokens: ["required", "optional"] })],
  tags: [[{ env: "test" }, { env: "prod" }]],
  labels: [listed({ key: ids("k"), value: ids("v") })],
  taints: [listed({ key: ids("k"), value: ids("v"), effect: ["NoExecute", "NoSchedule"] })],
  cpu_policy: [["static", "none"]],
  install_cloud_monitor: [[false, true]],
  node_name_mode: [["customized,a,ip,z", "nodeip"]],
  runtime_name: [["docker", "containerd"]],
  runtime_version: [["1.6.20", "1.6.28"]],
  unschedulable: [flags],
  pre_user_data: [["ZWNobyBvbmUK", "ZWNobyB0d28K"]],
  user_data: [["ZWNobyBvbmUK", "ZWNobyB0d28K"]],
  tee_config: [both({ tee_enable: flags })],
  management: [both({ enable: [true, true], auto_repair: [true, true], auto_repair_policy: both({ restart_node: flags }), auto_upgrade: [true, true], auto_upgrade_policy: both({ auto_upgrade_kubelet: flags }), auto_vul_fix: [true, true], auto_vul_fix_policy: both({ restart_node: flags, vul_level: ["asap", "later"] }), max_unavailable: [2, 3], surge: [1, 2], surge_percentage: [10, 20] })],
  kubelet_configuration: [both({ allowed_unsafe_sysctls: lists("net"), cluster_dns: [["10.0.0.1"], []], container_log_max_files: [3, 4], container_log_max_size: ["1Mi", "2Mi"], container_log_max_workers: [1, 2], container_log_monitor_interval: ["10s", "20s"], cpu_cfs_quota: flags, cpu_cfs_quota_period: ["100ms", "50ms"], cpu_manager_policy: ["static", "none"], event_burst: [5, 6], event_record_qps: [7, 8], eviction_hard: amounts, eviction_soft: amounts, eviction_soft_grace_period: amounts, feature_gates: [{ A: true }, { A: false }], image_gc_high_threshold_percent: [85, 80], image_gc_low_threshold_percent: [70, 60], kube_api_burst: [60, 61], kube_api_qps: [30, 31], kube_reserved: amounts, max_pods: [100, 110], memory_manager_policy: ["Static", "None"], pod_pids_limit: [4096, -1], read_only_port: [10255, 0], registry_burst: [20, 21], registry_pull_qps: [10, 11], reserved_memory: listed({ numa_node: [1, 0], limits: amounts }), serialize_image_pulls: flags, server_tls_bootstrap: flags, system_reserved: [amounts[0], {}], topology_manager_policy: ["best-effort", "none"], tracing: both({ endpoint: ids("otel"), sampling_rate_per_million: [200, 0] }) })],
  containerd_config: [both({ ignore_image_defined_volume: flags, insecure_registries: [["a.example.com"], []], limit_core: [10, 0], limit_mem_lock: [65536, 70000], limit_no_file: [1024, 2048], max_concurrent_downloads: [5, 6], registry_mirrors: lists("docker.io=m") })],
};

// biome-ignore format: one argument a line
const COMMON_SAMPLES = {
  name: [ids("name")],
  resource_group_id: [ids("rg")],
  deletion_protection: [flags],
  tags: [[{ env: "test" }, { env: "prod" }]],
  timezone: [["UTC", "Europe/Berlin"]],
  custom_san: [["a.example.com", "b.example.com,192.0.2.7"]],
  security_group_id: [ids("sg")],
  is_enterprise_security_group: [flags],
  pod_cidr: [["10.1.0.0/16", "10.2.0.0/16"]],
  pod_vswitch_ids: [[["vsw-p1"], ["vsw-p2"]], { pod_cidr: null }],
  service_cidr: [["10.3.0.0/20", "10.4.0.0/20"]],
  node_cidr_mask: [[25, 26]],
  proxy_mode: [["iptables", "nftables"]],
  cluster_domain: [ids("domain")],
  new_nat_gateway: [[false, true]],
  slb_internet_enabled: [[false, true]],
  service_account_issuer: [ids("https://issuer")],
  api_audiences: [lists("audience")],
  user_ca: [["first\nPEM\n", "second\nPEM\n"]],
};

// biome-ignore format: one argument a line
export const MANAGED_SAMPLES = {
  ...COMMON_SAMPLES,
  vswitch_ids: [[["vsw-a1"], ["vsw-b1"]]],
  zone_ids: [[["cn-hangzhou-h"], ["cn-hangzhou-i"]], { vswitch_ids: null }],
  vpc_id: [["vpc-sandbox", "vpc-other"]],
  ip_stack: [["dual", "ipv4"]],
  profile: [["Edge", "Default"]],
  auto_mode: [both({ enabled: flags })],
  cluster_spec: [["ack.pro.small", "ack.pro.xlarge"]],
  enable_rrsa: [[false, true]],
  maintenance_window: [both({ enable: [true, true], maintenance_time: ["2027-01-04T03:00:00+08:00", "2027-01-05T04:00:00+08:00"], duration: ["3h", "4h"], weekly_period: ["Monday", "Tuesday,Friday"] })],
  operation_policy: [both({ cluster_auto_upgrade: both({ enabled: [true, true], channel: ["stable", "patch"] }) })],
  control_plane_endpoints_config: [both({ load_balancers_config: listed({ load_balancer_id: ids("nlb"), endpoint_type: ["private", "public"] }), internal_dns_config: both({ enabled: flags, bind_vpcs: lists("vpc") }) })],
  control_plane_log_components: [[["apiserver", "kcm"], []]],
  control_plane_log_project: [ids("logs")],
  control_plane_log_ttl: [[45, 60]],
  audit_log_config: [both({ enabled: [true, true], sls_project_name: ids("audit") })],
  encryption_provider_key: [ids("key")],
  disable_encryption: [flags, { encryption_provider_key: "key-one" }],
};

const masterPrePaid = { master_instance_charge_type: "PrePaid" };
const thrice = (values) => values.map((value) => [value, value, value]);

// biome-ignore format: one argument a line
export const DEDICATED_SAMPLES = {
  ...COMMON_SAMPLES,
  ...login,
  master_vswitch_ids: [thrice(["vsw-a1", "vsw-b1"])],
  master_instance_types: [thrice(ids("ecs"))],
  master_disk_category: [["cloud_ssd", "cloud_essd"]],
  master_disk_size: [[50, 60]],
  master_disk_performance_level: [["PL1", "PL2"], { master_disk_category: "cloud_essd" }],
  master_disk_snapshot_policy_id: [ids("sp")],
  master_instance_charge_type: [["PrePaid", "PostPaid"]],
  master_period: [[2, 3], masterPrePaid],
  master_period_unit: [["Week", "Month"], masterPrePaid],
  master_auto_renew: [flags, masterPrePaid],
  master_auto_renew_period: [[2, 3], masterPrePaid],
  image_id: [ids("m")],
  platform: [["AliyunLinux3", "CentOS"]],
  runtime: [both({ name: ["containerd", "docker"] })],
  install_cloud_monitor: [[false, true]],
  enable_ssh: [flags],
};
