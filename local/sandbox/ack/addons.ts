import { type Action, type Call, type Ending, invalid, Refusal, runningTasks, startTask } from "../action.ts";
import type { Wire } from "../world.ts";
import { ackAction } from "./models.ts";
import { type Cluster, clusterOf, idleCluster, taskCluster } from "./state.ts";

function installed(cluster: Cluster, name = ""): Cluster["addons"][string] {
  const addon = Object.hasOwn(cluster.addons, name) ? cluster.addons[name] : undefined;
  if (!addon) throw new Refusal(404, "AddonNotFound", `addon ${name} is not installed`);
  return addon;
}

function stateOf({ world }: Call, cluster: Cluster, name: string): string {
  return runningTasks(world).some(
    ({ clusterId, details }) => clusterId === cluster.id && name in (details.addons ?? {}),
  )
    ? "updating"
    : "active";
}

/** `next` gives each add-on's name and what it becomes; null takes it out. */
function change(
  call: Call,
  type: string,
  items: Wire[],
  next: (cluster: Cluster, item: Wire) => [string, Wire | null],
): Wire {
  const cluster = idleCluster(call);
  const addons = Object.fromEntries(items.map((item) => next(cluster, item)));
  return {
    cluster_id: cluster.id,
    task_id: startTask(call, 45, { ending: "addonsChanged", type, clusterId: cluster.id, details: { addons } }).id,
  };
}

export const addonActions: Action[] = [
  ackAction("ListClusterAddonInstances", "GET /clusters/:cluster/addon_instances", (call) => {
    const cluster = clusterOf(call);
    return {
      addons: Object.entries(cluster.addons).map(([name, { version }]) => ({
        name,
        version,
        state: stateOf(call, cluster, name),
      })),
    };
  }),

  ackAction("GetClusterAddonInstance", "GET /clusters/:cluster/addon_instances/:addon", (call) => {
    const [cluster, name = ""] = [clusterOf(call), call.ids.addon];
    const { version, config } = installed(cluster, name);
    return {
      name,
      version,
      state: stateOf(call, cluster, name),
      config: JSON.stringify({ Replicas: 2, ...JSON.parse(config || "{}") }),
    };
  }),

  ackAction(
    "InstallClusterAddons",
    "POST /clusters/:cluster/components/install",
    (call) =>
      change(call, "cluster_addon_install", call.body as Wire[], (cluster, { name, version, config }) => {
        if (Object.hasOwn(cluster.addons, name)) throw invalid(`addon ${name} is already installed`);
        return [name, { version: version || "v1.0.0", config: config ?? "" }];
      }),
    "array",
  ),

  ackAction(
    "UpgradeClusterAddons",
    "POST /clusters/:cluster/components/upgrade",
    (call) =>
      change(call, "cluster_addon_upgrade", call.body as Wire[], (cluster, { component_name: name, next_version }) => [
        name,
        { ...installed(cluster, name), version: next_version },
      ]),
    "array",
  ),

  ackAction(
    "UnInstallClusterAddons",
    "POST /clusters/:cluster/components/uninstall",
    (call) =>
      change(call, "cluster_addon_uninstall", call.body as Wire[], (cluster, { name }) => [
        installed(cluster, name) && name,
        null,
      ]),
    "array",
  ),

  ackAction("ModifyClusterAddon", "POST /clusters/:cluster/components/:addon/config", (call) => {
    const { addon: name = "" } = call.ids;
    change(call, "cluster_addon_modify", [call.body], (cluster, { config }) => [
      name,
      { ...installed(cluster, name), config },
    ]);
  }),
];

export const addonEndings: Record<string, Ending> = {
  addonsChanged(world, task) {
    const { addons } = taskCluster(world, task);
    for (const [name, addon] of Object.entries<(typeof addons)[string] | null>(task.error ? {} : task.details.addons)) {
      if (addon) addons[name] = addon;
      else delete addons[name];
    }
  },
};
