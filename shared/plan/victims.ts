import type { ScaleIn } from "../spec/pool/table.ts";
import type { Leftover } from "./plan.ts";

export interface LiveNode {
  id: string;
  name: string;
  privateIp?: string;
  createdAt: number;
  ready: boolean;
  failed: boolean;
  /** The cloud's words on a node that is not well. */
  trouble?: string;
  subscription: boolean;
  /** Read only for pools that lose nodes. */
  zone?: string;
  /** Absent when it is not known. Only `pool` instances are ever released. */
  origin?: "pool" | "attached";
}

export interface Victim {
  node: LiveNode;
  why: string;
}

export const isReleased = (node: LiveNode): boolean => node.origin === "pool" && !node.subscription;

export function leftoverOf(node: LiveNode): Leftover[] {
  if (isReleased(node)) return [];
  const why = node.subscription
    ? "a subscription: it keeps costing until it expires or you cancel it"
    : "not known to have been created by the pool, so never released: it keeps running and costing";
  return [{ id: node.id, type: "ECS instance", why }];
}

/** Lower tiers go first. Removing a node that is not released saves nothing, so those go last. */
function tierOf(node: LiveNode, named: Set<string>): number {
  if (named.has(node.id)) return 0;
  const billing = node.subscription ? 7 : node.origin === "pool" ? 1 : 4;
  return billing + (node.failed ? 0 : node.ready ? 2 : 1);
}

function explain(node: LiveNode, named: Set<string>, policy: string): string {
  if (named.has(node.id)) return "named in the request";
  const zone = node.zone ? ` in ${node.zone}, the fullest zone` : "";
  const why = node.failed ? "failed" : node.ready ? `${policy}${zone}` : "not Ready";
  if (node.subscription) return `${why}; a subscription, and no other node is left to go`;
  return node.origin === "pool" ? why : `${why}; attached, so it is not released`;
}

/** Up to `wanted` nodes in the order in which they go. Fewer come back when the rest are protected. */
export function chooseVictims(
  nodes: LiveNode[],
  wanted: number,
  scaleIn: Required<ScaleIn>,
  namedIds: string[] = [],
): Victim[] {
  const [named, protectedIds] = [new Set(namedIds), new Set(scaleIn.protect)];
  const direction = scaleIn.policy === "newest" ? -1 : 1;
  const byPolicy = (a: LiveNode, b: LiveNode): number =>
    direction * (a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1));
  const inZone = new Map<string | undefined, number>();
  const tiers: Map<string | undefined, LiveNode[]>[] = [];
  // Each queue is taken from its end.
  for (const node of nodes.toSorted(byPolicy).reverse()) {
    inZone.set(node.zone, (inZone.get(node.zone) ?? 0) + 1);
    if (protectedIds.has(node.id)) continue;
    const tier = tierOf(node, named);
    const queues = tiers[tier] ?? new Map<string | undefined, LiveNode[]>();
    tiers[tier] = queues;
    if (!queues.get(node.zone)?.push(node)) queues.set(node.zone, [node]);
  }
  const fullness = (node: LiveNode): number => inZone.get(node.zone) ?? 0;
  const victims: Victim[] = [];
  for (const queues of tiers.filter(Boolean)) {
    while (victims.length < wanted) {
      const heads = [...queues.values()].flatMap((queue) => queue.slice(-1));
      const [node] = heads.sort((a, b) => fullness(b) - fullness(a) || byPolicy(a, b));
      if (!node) break;
      queues.get(node.zone)?.pop();
      inZone.set(node.zone, fullness(node) - 1);
      victims.push({ node, why: explain(node, named, scaleIn.policy) });
    }
  }
  return victims;
}
