import { isBlank } from "../../fields/json.ts";
import type { Path, Report } from "../../fields/report.ts";
import { checkTags } from "../tags.ts";
import type { PoolValues } from "./table.ts";

/** ACK has retired the EIP settings of auto scaling in favour of the scaling group's own. */
function moveEipSettings(pool: PoolValues, path: Path, report: Report): void {
  if (!pool.scaling_config) return;
  const { is_bond_eip, eip_bandwidth, eip_internet_charge_type, ...rest } = pool.scaling_config;
  pool.scaling_config = rest;
  if (is_bond_eip === undefined && !eip_bandwidth && !eip_internet_charge_type) return;
  const at = [...path, "scaling_config"];
  if (is_bond_eip !== false && pool.internet_charge_type) {
    report.error(at, "the EIP settings cannot be combined with internet_charge_type: remove one of them");
  } else if (is_bond_eip !== false && (eip_bandwidth ?? 0) > 100) {
    report.error([...at, "eip_bandwidth"], "is sent as internet_max_bandwidth_out, which is at most 100");
  } else {
    report.warn(at, "the EIP settings are deprecated: write internet_charge_type and internet_max_bandwidth_out");
  }
  if (is_bond_eip === false) {
    if (!pool.internet_charge_type) pool.internet_max_bandwidth_out ??= 0;
    return;
  }
  pool.internet_charge_type ??= eip_internet_charge_type ?? "PayByBandwidth";
  pool.internet_max_bandwidth_out ??= eip_bandwidth || 1;
}

/** A pool cannot be without these, so an empty list cannot mean "clear". */
function dropEmptyLists(pool: PoolValues, path: Path, report: Report): void {
  for (const key of ["instance_types", "vswitch_ids", "security_group_ids"] as const) {
    if (pool[key]?.length !== 0 || (key === "instance_types" && pool.instance_patterns?.length)) continue;
    if (!report.hasErrorAt([...path, key]))
      report.warn([...path, key], "a pool cannot be without any, so the empty list is left out");
    delete pool[key];
  }
}

function checkSize(pool: PoolValues, path: Path, report: Report): void {
  if (!pool.scaling_config?.enable) return;
  const { min_size, max_size = Infinity } = pool.scaling_config;
  if (min_size !== undefined && min_size > max_size) {
    report.error([...path, "scaling_config", "min_size"], `is above max_size (${max_size})`);
  }
  if (pool.desired_size === undefined) return;
  if (pool.desired_size > max_size) {
    report.error(
      [...path, "desired_size"],
      `sets the minimum of an auto-scaling pool, and is above max_size (${max_size})`,
    );
  } else if (pool.desired_size !== min_size) {
    report.warn(
      [...path, "desired_size"],
      "sets the minimum of an auto-scaling pool, in place of scaling_config.min_size",
    );
  }
}

const SPOT_STRATEGIES = ["NoSpot", "SpotWithPriceLimit", "SpotAsPriceGo"];

/** Only warnings: the cloud may come to take more than its documents list. */
function checkSpot({ spot_strategy = "NoSpot", instance_charge_type }: PoolValues, path: Path, report: Report): void {
  const at = [...path, "spot_strategy"];
  if (!SPOT_STRATEGIES.includes(spot_strategy)) report.warn(at, `is none of ${SPOT_STRATEGIES.join(", ")}`);
  else if (spot_strategy !== "NoSpot" && instance_charge_type === "PrePaid")
    report.warn(at, "takes effect only when instance_charge_type is PostPaid");
}

const COMPANIONS = [
  ["kms_encryption_context", "kms_encrypted_password"],
  ["format_disk", "instances"],
  ["keep_instance_name", "instances"],
] as const;

/** The rules that span several arguments of a pool. Also rewrites retired arguments as their successors. */
export function checkPool(pool: PoolValues, path: Path, report: Report): void {
  moveEipSettings(pool, path, report);
  dropEmptyLists(pool, path, report);
  checkSize(pool, path, report);
  checkSpot(pool, path, report);
  checkTags(pool.tags, [...path, "tags"], report);
  for (const key of missingForCreation(pool)) {
    if (!report.hasErrorAt([...path, key])) report.warn([...path, key], "is needed to create the pool");
  }
  if (pool.instances) pool.instances = [...new Set(pool.instances)];
  for (const [key, needed] of COMPANIONS) {
    if (!isBlank(pool[key]) && !pool[needed]) report.warn([...path, key], `has no effect without ${needed}`);
  }
}

/** Arguments that an existing pool can leave out, and a new one cannot. */
export function missingForCreation(pool: PoolValues): string[] {
  const buysInstances = (pool.type ?? "ess") === "ess" && !pool.auto_mode?.enabled;
  return [
    ...(buysInstances && !pool.vswitch_ids?.length ? ["vswitch_ids"] : []),
    ...(buysInstances && !pool.instance_types?.length && !pool.instance_patterns?.length ? ["instance_types"] : []),
  ];
}
