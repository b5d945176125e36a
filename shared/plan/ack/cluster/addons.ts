import { fingerprint } from "../../../fields/fingerprint.ts";
import { canonical, isBlank, isObject, type JsonObject, objectIn } from "../../../fields/json.ts";
import type { ClusterValues } from "../../../spec/cluster/rules.ts";
import { compareVersions } from "../../../spec/versions.ts";
import type { Lesson } from "../../memory.ts";
import { type AckParams, clusterSubject, operation } from "../actions.ts";
import type { LiveAddon, LiveCluster, Planning } from "../observed.ts";

type Addon = NonNullable<ClusterValues["addons"]>[number];

const isNetworkPlugin = (name: string): boolean =>
  /^(flannel|kube-flannel-ds|terway|terway-eni|terway-eniip)$/.test(name);

/** ACK is asked for flannel, and may list it under its workload's name. */
export const listedNamesOf = (name: string): string[] => (name === "flannel" ? [name, "kube-flannel-ds"] : [name]);

/** ACK adds its defaults to a configuration, and is loose about "true" and true. */
function isContained(wanted: unknown, live: unknown): boolean {
  if (isObject(wanted))
    return Object.entries(wanted).every(([key, value]) => isContained(value, isObject(live) ? live[key] : undefined));
  // An empty setting asks ACK to choose.
  if (wanted === "" || wanted === null) return true;
  if (live === undefined) return isBlank(wanted);
  return Array.isArray(wanted) ? canonical(wanted) === canonical(live) : `${wanted}` === `${live}`;
}

function merge(live: JsonObject, wanted: JsonObject): JsonObject {
  const entries = Object.entries(wanted).map(([key, value]) => {
    const under = live[key];
    return [key, isObject(value) && isObject(under) ? merge(under, value) : value === "" ? (under ?? value) : value];
  });
  return { ...live, ...Object.fromEntries(entries) };
}

/** The entries of the sent record that stand in for a configuration that ACK does not give back. */
export function addonPrints(addons: Addon[] = []): Record<string, string> {
  const configured = addons.filter(({ config }) => config);
  return Object.fromEntries(configured.map(({ name, config }) => [`addons.${name}`, fingerprint(objectIn(config))]));
}

function planAddon(
  { plan, input }: Planning,
  cluster: LiveCluster,
  addon: Addon,
  live: LiveAddon | undefined,
  path: string,
): void {
  const { name = "", version, config, disabled } = addon;
  const prints = addonPrints([addon]);
  const add = (
    how: AckParams["change-addon"]["how"],
    reason: string,
    more: { version?: string; config?: string },
  ): void => {
    const lesson: Lesson = {
      known: { [cluster.id]: { sent: { values: more.config ? prints : {}, complete: false } } },
    };
    const effects = how === "uninstall" ? [`uninstall add-on ${name} from cluster ${cluster.id}`] : undefined;
    const subject = { ...clusterSubject(cluster.name), target: `add-on ${name}` };
    plan.add(
      operation("change-addon", subject, { clusterId: cluster.id, how, name, ...more, lesson }, { reason, effects }),
    );
  };
  if (isNetworkPlugin(name) && !live === !disabled) {
    plan.refuse("FixedArgument", path, "the network plug-in is fixed at creation; restore the former one");
  } else if (disabled) {
    if (live) add("uninstall", "is disabled in the spec: uninstalls it", {});
  } else if (!live) {
    add("install", "is not installed: installs it", { version, config });
  } else {
    if (version && version !== live.version) {
      if (compareVersions(version, live.version) >= 0)
        add("upgrade", `upgrades from ${live.version} to ${version}`, { version });
      else plan.warn(`${path}.version`, `${name} runs ${live.version}, which is newer; it is never downgraded`);
    }
    const [wanted, current] = [objectIn(config) ?? {}, objectIn(live.config)];
    const wasSent = input.memory.known[cluster.id]?.sent?.values[`addons.${name}`] === prints[`addons.${name}`];
    if (!isContained(wanted, current) && (current || !wasSent)) {
      add("configure", "its settings differ: its pods restart", {
        config: JSON.stringify(merge(current ?? {}, wanted)),
      });
    }
  }
}

export function planAddons(planning: Planning, cluster: LiveCluster): void {
  if (cluster.state === "initial") return;
  for (const [index, addon] of (planning.input.spec.cluster?.addons ?? []).entries()) {
    planAddon(planning, cluster, addon, planning.observed.addons.get(addon.name ?? ""), `cluster.addons[${index}]`);
  }
}
