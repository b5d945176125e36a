import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { Scenario } from "../support/scenario.ts";
import { shop } from "../support/specs.ts";

const sdk = createRequire(import.meta.url)("@alicloud/cs20151215");

async function setUp() {
  const cloud = await Scenario.start();
  const { outputs } = await cloud.apply(shop(12, { password: "Example-Passw0rd" }));
  const call = async (method, path, body = undefined) => {
    const reply = await fetch(cloud.sandbox.url + path, { method, body: body && JSON.stringify(body) });
    return { status: reply.status, ...(await reply.json()) };
  };
  return {
    cloud,
    call,
    clusterId: outputs.cluster_id,
    poolPath: `/clusters/${outputs.cluster_id}/nodepools/${cloud.pool().id}`,
  };
}

test("the SDK's typed methods can read its replies, which have short pages, added tags and masked passwords", async () => {
  const { cloud, clusterId } = await setUp();
  const client = new sdk.default({
    accessKeyId: "test",
    accessKeySecret: "test",
    endpoint: new URL(cloud.sandbox.url).host,
    protocol: "http",
  });
  const { body: cluster } = await client.describeClusterDetail(clusterId);
  expect(cluster.tags.map(({ key }) => key)).toEqual(["ackflow.owner", "ack.aliyun.com"]);
  expect((await client.describeClusterNodePoolDetail(clusterId, cloud.pool().id)).body.scalingGroup).toMatchObject({
    desiredSize: 12,
    loginPassword: "********",
  });
  const { body } = await client.describeClusterNodes(clusterId, new sdk.DescribeClusterNodesRequest({}));
  expect([body.nodes.length, body.page.totalCount]).toEqual([10, 12]);
});

test("it refuses what the real API lacks", async () => {
  const { call, poolPath } = await setUp();
  const messages = await Promise.all([
    call("PUT", poolPath, { scaling_group: { desiredSize: 1 } }),
    call("PUT", poolPath, { scaling_group: { desired_size: "1" } }),
    call("PUT", poolPath, { scaling_group: { soc_enabled: true } }),
    call("DELETE", `${poolPath}?forced=true`),
    call("POST", "/clusters", { custom_san: "a" }),
    call("GET", "/?Action=DescribeVSwitchAttributes&Version=2016-04-28&VswitchId=vsw-a"),
    call("GET", "/?Action=DescribeVSwitchAttributes&Version=2014-05-26"),
  ]);
  expect(messages.map(({ message, Message }) => message ?? Message)).toEqual([
    "the API has no body.scaling_group.desiredSize",
    "body.scaling_group.desired_size must be a number",
    "the API has no body.scaling_group.soc_enabled",
    "DeleteClusterNodepool has no query parameter forced",
    "custom_san is no longer accepted",
    "DescribeVSwitchAttributes has no parameter VswitchId",
    "the sandbox has no DescribeVSwitchAttributes of version 2014-05-26",
  ]);
});

test("a busy pool refuses, and a lowered size takes nodes undrained, which is what the other tests watch for", async () => {
  const { cloud, call, poolPath } = await setUp();
  await call("PUT", poolPath, { scaling_group: { desired_size: 10 } });
  expect(await call("PUT", poolPath, {})).toMatchObject({ status: 400, code: "InvalidNodePoolStatus.Forbidden" });
  await cloud.clock.pass(600);
  expect([cloud.pool().nodes.length, cloud.undrained.length]).toEqual([10, 2]);
});

test("faults can be set over HTTP", async () => {
  const { call } = await setUp();
  expect((await call("PATCH", "/_sandbox/settings", { fauls: [] })).status).toBe(400);
  await call("PATCH", "/_sandbox/settings", {
    faults: [{ action: "DescribeUserQuota", effect: "throttle", after: 1 }],
  });
  const codes = [await call("GET", "/quota"), await call("GET", "/quota"), await call("GET", "/quota")].map(
    ({ code }) => code,
  );
  expect(codes).toEqual([undefined, "Throttling.User", undefined]);
});
