import type { Api, CallInput } from "../../cloud/api.ts";
import { EFLO } from "../../cloud/apis.ts";
import { hasTrouble } from "../../cloud/errors.ts";
import { readEach } from "../../cloud/pages.ts";
import { type Tags, tagMap } from "../../fields/collections.ts";
import { getPath, type JsonObject } from "../../fields/json.ts";
import { Report } from "../../fields/report.ts";
import { script } from "../../fields/scalars.ts";
import { decodeValues } from "../../fields/wire.ts";
import type { EfloCluster, EfloGroup, EfloNode, Found } from "../../plan/eflo/observed.ts";
import { knownIds } from "../../plan/memory.ts";
import { type EfloValues, efloRows, groupRows, nodeRows } from "../../spec/eflo/table.ts";
import { isSystemTag, OWNER_TAG } from "../../spec/tags.ts";
import type { Site } from "../contract.ts";

interface ClusterReply extends JsonObject {
  ClusterId?: string;
  ClusterName?: string;
  OperatingState?: string;
  CreateTime?: string;
  TaskId?: string;
}

/** Every item of a list that goes by tokens. A page can be empty and still have a successor. */
async function allItems<Item>(site: Site, api: Api, input: (token?: string) => CallInput, at: string): Promise<Item[]> {
  const items: Item[] = [];
  const tokens = new Set<string | undefined>();
  for (let token: string | undefined; !tokens.has(token); ) {
    tokens.add(token);
    const reply = await site.call<{ NextToken?: string }>(api, input(token));
    items.push(...((getPath(reply, at) ?? []) as Item[]));
    token = reply.NextToken || undefined;
  }
  return items;
}

export const tagTarget = (site: Site, id: string): JsonObject => ({
  RegionId: site.region,
  ResourceType: "Cluster",
  "ResourceId.1": id,
});

export async function readTags(site: Site, id: string): Promise<Tags> {
  const input = (NextToken?: string): CallInput => ({ query: { ...tagTarget(site, id), NextToken } });
  type Tag = { TagKey: string; TagValue?: string };
  const tags = await allItems<Tag>(site, EFLO.ListTagResources, input, "TagResources.TagResource");
  return Object.fromEntries(tags.map(({ TagKey, TagValue }) => [TagKey, TagValue ?? ""]));
}

/** A description has the networks' values at its top level, and a word in place of the flag. */
function clusterValues(reply: ClusterReply): EfloValues {
  const { VpcId, VSwitchId, SecurityGroupId } = reply;
  const jumbo = /^(true|enabled?)$|^(false|disabled?)$/i.exec(String(reply.OpenEniJumboFrame));
  return decodeValues(efloRows, {
    ...reply,
    OpenEniJumboFrame: jumbo ? jumbo[1] !== undefined : undefined,
    Networks: { VpcId, VSwitchId, SecurityGroupId, VpdInfo: { VpdId: getPath(reply, "Networks.VpdId") } },
  }) as EfloValues;
}

/** Without its tags. A missing cluster is an error or a reply without an id, and either gives undefined. */
export async function describeCluster(site: Site, id: string): Promise<EfloCluster | undefined> {
  const reply = await site.call<ClusterReply>(EFLO.DescribeCluster, { body: { ClusterId: id } }).catch((error) => {
    if (hasTrouble(error, "not-found", "rejected") && /not.?(found|exist)/i.test(error.failure.code)) return undefined;
    throw error;
  });
  const state = reply?.OperatingState?.toLowerCase() ?? "";
  if (!reply?.ClusterId || state === "deleted") return undefined;
  const { ClusterName: name = "", CreateTime: createTime, TaskId } = reply;
  return { id, name, state, createTime, taskId: TaskId || undefined, tags: {}, values: clusterValues(reply) };
}

export async function readCluster(site: Site, id: string): Promise<EfloCluster | undefined> {
  const cluster = await describeCluster(site, id);
  const tags = cluster ? await readTags(site, id) : {};
  return cluster && { ...cluster, tags, owner: tags[OWNER_TAG] };
}

/** The list has no name filter, and tags may show late on a new cluster: so all of it is read. */
export async function findClusters(site: Site, owner: string, name: string): Promise<Found> {
  const input = (NextToken?: string): CallInput => ({ body: { MaxResults: 20, NextToken } });
  const listed = await allItems<ClusterReply & { ClusterId: string }>(site, EFLO.ListClusters, input, "Clusters");
  const matching = listed
    .filter(({ OperatingState }) => OperatingState?.toLowerCase() !== "deleted")
    .filter(({ ClusterName, Tags }) => ClusterName === name || tagMap.decode(Tags)?.[OWNER_TAG] === owner);
  const remembered = knownIds(site.memory, "cluster");
  const ids = [...new Set([...remembered, ...matching.map(({ ClusterId }) => ClusterId)])].filter(
    (id) => !site.memory.gone[id],
  );
  const read = await readEach(ids, (id) => readCluster(site, id));
  const living = read.filter((cluster) => cluster !== undefined);
  const isRemembered = ({ id }: EfloCluster): number => Number(remembered.includes(id));
  const ours = living
    .filter((one) => one.owner === owner || isRemembered(one))
    .sort((a, b) => isRemembered(b) - isRemembered(a) || (a.createTime ?? "").localeCompare(b.createTime ?? ""));
  const namesakes = living.filter((one) => !ours.includes(one));
  return { ours, namesakes, unfound: ids.filter((_, index) => !read[index]) };
}

export async function readNodes(site: Site, clusterId: string): Promise<EfloNode[]> {
  type Reply = { NodeId: string; NodeGroupId: string; OperatingState?: string };
  const input = (NextToken?: string): CallInput => ({ body: { ClusterId: clusterId, MaxResults: 20, NextToken } });
  return (await allItems<Reply>(site, EFLO.ListClusterNodes, input, "Nodes")).map((reply) => ({
    id: reply.NodeId,
    groupId: reply.NodeGroupId,
    state: reply.OperatingState ?? "",
    values: { ...decodeValues(nodeRows, reply), node_id: reply.NodeId },
  }));
}

export async function listGroups(site: Site, clusterId: string): Promise<{ id: string; name: string }[]> {
  const input = (NextToken?: string): CallInput => ({ body: { ClusterId: clusterId, MaxResults: 100, NextToken } });
  const groups = await allItems<{ GroupId: string; GroupName: string }>(site, EFLO.ListNodeGroups, input, "Groups");
  return groups
    .map(({ GroupId, GroupName }) => ({ id: GroupId, name: GroupName }))
    .filter(({ id }) => !site.memory.gone[id]);
}

export async function readGroupValues(site: Site, id: string): Promise<EfloGroup["values"]> {
  const reply = await site.call<JsonObject>(EFLO.DescribeNodeGroup, { body: { NodeGroupId: id } });
  // Whether a script comes back plain or as base64 is not documented.
  const UserData = typeof reply.UserData === "string" ? script.parse(reply.UserData, [], new Report()) : undefined;
  return decodeValues(groupRows, { ...reply, UserData }) as EfloGroup["values"];
}

export async function readGroups(site: Site, clusterId: string): Promise<EfloGroup[]> {
  const [groups, nodes] = await Promise.all([listGroups(site, clusterId), readNodes(site, clusterId)]);
  return readEach(groups, async ({ id, name }) => ({
    id,
    name,
    nodes: nodes.filter(({ groupId }) => groupId === id),
    values: { ...(await readGroupValues(site, id)), node_group_name: name },
  }));
}

/** What can be read of a cluster, as the `cluster` of a spec. */
export function specValuesOf({ values, tags }: EfloCluster, groups: EfloGroup[]): EfloValues {
  return {
    ...values,
    tags: Object.fromEntries(Object.entries(tags).filter(([key]) => key !== OWNER_TAG && !isSystemTag(key))),
    node_groups: groups.map((group) => ({ ...group.values, nodes: group.nodes.map((node) => node.values) })),
  };
}
