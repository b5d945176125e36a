import { ACK, ECS, ESS } from "../../../cloud/apis.ts";
import { hasTrouble } from "../../../cloud/errors.ts";
import { allPages, type Page, readEach } from "../../../cloud/pages.ts";
import { decodeValues } from "../../../fields/wire.ts";
import type { InPool } from "../../../plan/ack/actions.ts";
import type { LiveCluster, LiveInstance, LivePool } from "../../../plan/ack/observed.ts";
import { batches } from "../../../plan/phrases.ts";
import type { LiveNode } from "../../../plan/victims.ts";
import { poolRows } from "../../../spec/pool/table.ts";
import { OWNER_TAG, POOL_TAG } from "../../../spec/tags.ts";
import type { Site } from "../../contract.ts";

interface PoolReply {
  nodepool_info: { nodepool_id: string; name: string; created?: string };
  status?: { state?: string; total_nodes?: number };
  scaling_group?: { scaling_group_id?: string; login_password?: string };
  node_components?: { name?: string; version?: string }[];
}

interface NodeReply {
  instance_id: string;
  instance_name?: string;
  instance_role?: string;
  instance_charge_type?: string;
  node_name?: string;
  node_status?: string;
  nodepool_id?: string;
  ip_address?: string[];
  creation_time?: string;
  error_message?: string;
  source?: string;
  state?: string;
}

export interface ReadNode extends LiveNode {
  poolId?: string;
  isMaster: boolean;
  source?: string;
}

function toLivePool(reply: PoolReply): LivePool {
  const { tags = {}, ...values } = decodeValues(poolRows, reply);
  const { nodepool_id: id, name, created } = reply.nodepool_info;
  return {
    id,
    name,
    specName: tags[POOL_TAG] ?? name,
    state: reply.status?.state ?? "active",
    createdAt: Date.parse(created ?? "") || 0,
    owner: tags[OWNER_TAG],
    tags,
    scalingGroupId: reply.scaling_group?.scaling_group_id || undefined,
    hasPassword: !!reply.scaling_group?.login_password,
    totalNodes: reply.status?.total_nodes ?? 0,
    nodes: [],
    kubelet: reply.node_components?.find((component) => component.name === "kubelet")?.version || undefined,
    values,
  };
}

/** Without their nodes. */
export async function readPools(site: Site, clusterId: string): Promise<LivePool[]> {
  const { nodepools } = await site.call<{ nodepools?: PoolReply[] }>(ACK.DescribeClusterNodePools, {
    ids: [clusterId],
  });
  return (nodepools ?? []).map(toLivePool).filter(({ id }) => !site.memory.gone[id]);
}

/** A cluster that never came up may refuse to be asked for its pools. It has none. */
export async function readPoolsOf(site: Site, { id, state }: LiveCluster): Promise<LivePool[]> {
  try {
    return await readPools(site, id);
  } catch (error) {
    if (["initial", "failed", "deleting"].includes(state) && hasTrouble(error, "busy")) return [];
    throw error;
  }
}

export async function readPool(site: Site, { clusterId, poolId }: InPool): Promise<LivePool> {
  return toLivePool(await site.call<PoolReply>(ACK.DescribeClusterNodePoolDetail, { ids: [clusterId, poolId] }));
}

export const busyPool = ({ state }: LivePool): string | undefined =>
  /^(active|failed|delete_failed)$/.test(state) ? undefined : `the pool is ${state}`;

const toNode = (reply: NodeReply): ReadNode => ({
  id: reply.instance_id,
  name: reply.instance_name || reply.node_name || reply.instance_id,
  privateIp: reply.ip_address?.[0],
  createdAt: Date.parse(reply.creation_time ?? "") || 0,
  ready: reply.node_status === "Ready",
  failed: reply.state === "failed",
  trouble: reply.error_message || undefined,
  subscription: reply.instance_charge_type === "PrePaid",
  poolId: reply.nodepool_id,
  isMaster: reply.instance_role === "Master",
  source: reply.source,
});

export interface NodeFilter {
  clusterId: string;
  poolId?: string;
  ids?: string[];
}

export async function readNodes(site: Site, { clusterId, poolId, ids }: NodeFilter): Promise<ReadNode[]> {
  const replies = await allPages(
    async (pageNumber) => {
      const query = { nodepool_id: poolId, instanceIds: ids?.join(","), pageNumber, pageSize: 100 };
      const reply = await site.call<{ nodes?: NodeReply[]; page?: { total_count?: number } }>(
        ACK.DescribeClusterNodes,
        { ids: [clusterId], query },
      );
      return { items: reply.nodes, total: reply.page?.total_count };
    },
    ({ instance_id }) => instance_id,
  );
  // How the cloud combines the two filters is not documented.
  return replies.map(toNode).filter((node) => (!poolId || node.poolId === poolId) && (!ids || ids.includes(node.id)));
}

interface ScalingInstance {
  InstanceId: string;
  CreationType?: string;
  ZoneId?: string;
}

/**
 * Fills in each node's zone and origin. ACK's node list has no zones, and does not document how an attached
 * instance reads there; the pool's scaling group says both.
 */
export async function placeNodes(site: Site, pool: LivePool, attachedBySpec: string[]): Promise<void> {
  const read = async (PageNumber: number): Promise<Page<ScalingInstance>> => {
    const query = { RegionId: site.region, ScalingGroupId: pool.scalingGroupId, PageNumber, PageSize: 100 };
    const reply = await site.call<{ TotalCount?: number; ScalingInstances?: { ScalingInstance?: ScalingInstance[] } }>(
      ESS.DescribeScalingInstances,
      { query },
    );
    return { items: reply.ScalingInstances?.ScalingInstance, total: reply.TotalCount };
  };
  const members =
    pool.scalingGroupId && pool.nodes.length > 0 ? await allPages(read, ({ InstanceId }) => InstanceId) : [];
  const byId = new Map(members.map((member) => [member.InstanceId, member]));
  for (const node of pool.nodes as ReadNode[]) {
    const member = byId.get(node.id);
    const isAttached =
      attachedBySpec.includes(node.id) || (member ? member.CreationType === "Attached" : node.source !== "ess");
    node.zone = member?.ZoneId;
    node.origin = isAttached ? "attached" : member?.CreationType === "AutoCreated" ? "pool" : undefined;
  }
}

interface InstanceReply {
  InstanceId: string;
  Status: string;
  VpcAttributes?: { VpcId?: string };
  Tags?: { Tag?: { TagKey: string; TagValue: string }[] };
}

export async function readInstances(site: Site, ids: string[]): Promise<Map<string, LiveInstance>> {
  const replies = await readEach(batches(ids, 100), (InstanceIds) =>
    site.call<{ Instances?: { Instance?: InstanceReply[] } }>(ECS.DescribeInstances, {
      query: { RegionId: site.region, InstanceIds, MaxResults: 100 },
    }),
  );
  return new Map(
    replies
      .flatMap(({ Instances }) => Instances?.Instance ?? [])
      .map(({ InstanceId, Status, VpcAttributes, Tags }) => [
        InstanceId,
        {
          status: Status,
          vpcId: VpcAttributes?.VpcId,
          clusterId: Tags?.Tag?.find(({ TagKey }) => TagKey === "ack.aliyun.com")?.TagValue,
        },
      ]),
  );
}
