import { fingerprint } from "../../shared/fields/fingerprint.ts";
import { getPath } from "../../shared/fields/json.ts";
import { UserError } from "../../shared/runtime/user-error.ts";
import { type Draft, draftOf, type Part, sharingNames, specNameFor } from "../../shared/spec/draft/draft.ts";
import { type Resource, SPEC_KINDS, type SpecKind } from "../../shared/spec/kinds.ts";
import type { KindName } from "../../shared/spec/names.ts";
import { clusterPart, poolPart, workersPart } from "./arguments.ts";
import { regionFinder } from "./regions.ts";
import type { Instance, TerraformFile } from "./state.ts";

export interface Imported extends Draft {
  /** The resources that the spec stands for. */
  sources: Instance[];
}

export interface Skipped {
  address: string;
  type: string;
  reason: string;
}

/** The resources of one spec. Without `cluster`, the pools are in a cluster that the file does not manage. */
interface Group {
  kind: KindName;
  id?: string;
  cluster?: Instance;
  pools: Instance[];
}

export const OTHER_RESOURCE = "is not a cluster or a pool, and stays with Terraform";

/** The Apsara Stack provider has two names for each of its resources. */
const OTHER_NAMES = new Map([
  ["alibabacloudstack_cs_kubernetes", "alibabacloudstack_ack_cluster"],
  ["alibabacloudstack_ack_node_pool", "alibabacloudstack_cs_kubernetes_node_pool"],
]);

const kindOf = ({ type }: Instance, role: keyof SpecKind): KindName | undefined =>
  (Object.entries(SPEC_KINDS) as [KindName, SpecKind][]).find(
    ([, resources]) => resources[role]?.terraformName === (OTHER_NAMES.get(type) ?? type),
  )?.[0];

const textOf = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);

/** What the configuration of a pool gives as its `cluster_id`. */
function referencesOf({ configuration }: TerraformFile, { module, type, name }: Instance): unknown[] {
  const calls = [...module.replace(/\["(?:[^"\\]|\\.)*"]|\[\d+]/g, "").matchAll(/module\.([^.]+)/g)];
  const path = ["root_module", ...calls.map(([, call]) => `module_calls.${call}.module`), "resources"].join(".");
  const resources = [getPath(configuration, path)].flat();
  const resource = resources.find((one) => getPath(one, "address") === `${type}.${name}`);
  return [getPath(resource, "expressions.cluster_id.references")].flat();
}

/** In a plan, a new cluster has no id for its pools to name. Each clue is followed as far as it leads to any. */
function plannedGroupOf(file: TerraformFile, pool: Instance, groups: Group[]): Group | undefined {
  const references = referencesOf(file, pool);
  const clues: ((cluster: Instance) => boolean)[] = [
    ({ module }) => module === pool.module,
    ({ type, name }) => references.includes(`${type}.${name}`),
    ({ module, address }) => references.includes(module ? address.slice(module.length + 1) : address),
    ({ index }) => index === pool.index && references.some((one) => one === "count.index" || one === "each.key"),
  ];
  let candidates = groups.filter(({ kind, cluster }) => cluster?.isPlanned && "pool" in SPEC_KINDS[kind]);
  for (const fits of clues) {
    const fitting = candidates.filter(({ cluster }) => fits(cluster as Instance));
    if (fitting.length > 0) candidates = fitting;
  }
  return candidates.length === 1 ? candidates[0] : undefined;
}

function groupsOf(file: TerraformFile, skip: (instance: Instance, reason: string) => void): Group[] {
  const managed = file.instances.filter(({ isData }) => !isData);
  const groups: Group[] = managed.flatMap((cluster) => {
    const kind = kindOf(cluster, "cluster");
    return kind ? [{ kind, id: textOf(cluster.values.id), cluster, pools: [] }] : [];
  });
  const byId = new Map(groups.map((group) => [group.id, group]));
  for (const pool of managed.filter((one) => !kindOf(one, "cluster"))) {
    const [kind, id] = [kindOf(pool, "pool"), textOf(pool.values.cluster_id)];
    if (kind && id && !byId.has(id)) {
      groups.push({ kind, id, pools: [] });
      byId.set(id, groups.at(-1) as Group);
    }
    const group = kind && (id ? byId.get(id) : plannedGroupOf(file, pool, groups));
    if (group) group.pools.push(pool);
    else skip(pool, kind ? "the file does not say which cluster it is in" : OTHER_RESOURCE);
  }
  return groups;
}

function nameOf({ id = "", cluster }: Group): string {
  if (!cluster) return specNameFor(`pools-${id.slice(0, 10)}`);
  const { name, cluster_name } = cluster.values;
  return specNameFor(textOf(name) ?? textOf(cluster_name) ?? [cluster.name, cluster.index ?? []].flat().join("-"));
}

function importGroup(group: Group, name: string, region: string): Imported {
  const { kind, id, cluster } = group;
  const resources: SpecKind = SPEC_KINDS[kind];
  const parts = group.pools.map((pool) => poolPart(resources.pool as Resource, pool.values, !pool.isPlanned));
  const workers = cluster && workersPart(resources.cluster, cluster.values);
  const isListed = ({ values }: Part): boolean => values.node_pool_name === workers?.values.node_pool_name;
  const original = {
    kind,
    id,
    cluster: cluster && clusterPart(resources.cluster, cluster.values, !cluster.isPlanned),
    pools: workers && !parts.some(isListed) ? [workers, ...parts] : parts,
    timeouts: cluster?.values.timeouts,
  };
  const twins = sharingNames(parts);
  const pools = group.pools.filter((_, index) => !twins.has(parts[index] as Part));
  return { ...draftOf(original, name, region), sources: [...(cluster ? [cluster] : []), ...pools] };
}

/** One spec for each cluster. `region` goes before whatever the file says. */
export function specsOf(file: TerraformFile, region?: string): { specs: Imported[]; skipped: Skipped[] } {
  const skipped: Skipped[] = [];
  const skip = ({ address, type }: Instance, reason: string): void => void skipped.push({ address, type, reason });
  const regionOf = regionFinder(file);
  const taken = new Set<string>();
  const specs = groupsOf(file, skip).map((group) => {
    const own = [...(group.cluster ? [group.cluster] : []), ...group.pools];
    const { address } = own[0] as Instance;
    const place = region ?? regionOf(own);
    if (!place) throw new UserError("NoRegion", `the file does not tell the region of ${address}`, "Add --region.");
    // The name is also a file's, and some file systems ignore case.
    const wanted = nameOf(group);
    const name = taken.has(wanted.toLowerCase()) ? `${wanted.slice(0, 56)}-${fingerprint(address, 6)}` : wanted;
    taken.add(name.toLowerCase());
    const imported = importGroup(group, name, place);
    for (const twin of own.filter((one) => !imported.sources.includes(one))) skip(twin, "another pool has its name");
    return imported;
  });
  return { specs, skipped };
}
