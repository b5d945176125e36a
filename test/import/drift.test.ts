import { expect, test } from "vitest";
import { CloudError } from "../../shared/cloud/errors.ts";
import { Deployed } from "../support/deployed.ts";
import { managed, pool, shop } from "../support/specs.ts";
import { officePool, Timer } from "../support/timer.ts";
import { forget, summary } from "./support.ts";

const watched = (spec) => ({ ...spec, drift: "report" });
const told = (timer) => timer.notices.map(({ topic, message }) => `${topic}: ${message.split("corrected: ").at(-1)}`);

test("each distinct difference is told once, within the hour, and nothing is corrected", async () => {
  const timer = await Timer.start("11-02 10:00", watched(shop(2, { system_disk_size: 40 })));
  const cloud = timer.scenario;
  const group = cloud.pool().blocks.scaling_group;
  const from = cloud.exchanges.length;
  await timer.until("11-02 11:30");
  expect([told(timer), (await timer.status()).drift.differences]).toEqual([[], []]);
  group.system_disk_size = 80;
  await timer.until("11-02 14:30");
  group.instance_types = ["ecs.big"];
  await timer.until("11-02 15:30");
  expect((await timer.status()).drift.differences).toHaveLength(2);
  group.system_disk_size = 40;
  await timer.until("11-02 16:30");
  group.system_disk_size = 80;
  await timer.until("11-02 17:30");
  const disk = "drift: pool web: system_disk_size is 80, and the spec has 40";
  expect(told(timer)).toEqual([disk, expect.stringMatching(/^drift: pool web: instance_types is [^:]*$/), disk]);
  expect(cloud.writes(from)).toEqual([]);
  expect(cloud.exchanges.slice(from).filter(({ action }) => action === "DescribeClusterNodePools")).toHaveLength(7);
});

test("what a schedule, a hold, the auto scaler or an automatic upgrade did is no drift", async () => {
  const auto = pool("auto", {
    scaling_config: { min_size: 1, max_size: 5 },
    management: { auto_upgrade: true },
    image_id: "m-old",
    runtime_version: "1.6.20",
  });
  const cluster = {
    addons: [{ name: "ack-node-problem-detector" }],
    operation_policy: { cluster_auto_upgrade: { enabled: true, channel: "patch" } },
  };
  const timer = await Timer.start("11-02 06:00", watched(managed([officePool("web"), auto], cluster)));
  const cloud = timer.scenario;
  cloud.world.settings.kubeletFollowsCluster = false;
  const { fields, id } = cloud.clusters[0];
  const version = fields.current_version.split(".", 2).join(".");
  const spec = (pool) => watched(managed([officePool("web"), pool], { ...cluster, version }));
  await cloud.apply(spec(auto));
  const poolId = cloud.pool("auto").id;
  await cloud.byHand("PUT", `/clusters/${id}/nodepools/${poolId}`, {
    auto_scaling: { enable: true, min_instances: 4, max_instances: 5 },
  });
  const { blocks } = cloud.pool("auto");
  blocks.auto_scaling.min_instances = 1;
  blocks.scaling_group.image_id = "m-new";
  blocks.kubernetes_config.runtime_version = "1.6.28";
  fields.current_version = `${version}.99-aliyun.1`;
  await timer.until("11-02 10:00");
  await timer.scale({ size: 7, for: "1h" });
  await timer.until("11-02 13:00");
  expect([timer.size(), timer.size("auto"), told(timer)]).toEqual([5, 4, []]);
  expect((await timer.status()).drift.checked_at).toMatch(/T04:/);
  expect(summary(await cloud.plan(spec(auto)))).toEqual([]);
  // An edit is still carried out, and takes nothing else back.
  const { writes } = await cloud.apply(spec({ ...auto, image_id: "m-chosen" }));
  expect(writes.map(({ body }) => body)).toEqual([{ scaling_group: { image_id: "m-chosen" } }]);
});

test("a resize by hand and a deleted pool are drift, and one odd answer is not", async () => {
  const timer = await Timer.start("11-02 10:00", watched(managed([pool("web", { desired_size: 1 }), pool("idle")])));
  const cloud = timer.scenario;
  const [{ id, pools }, idle] = [cloud.clusters[0], cloud.pool("idle")];
  delete pools[idle.id];
  cloud.onExchange = ({ action }) => action === "DescribeClusterNodes" && Object.assign(pools, { [idle.id]: idle });
  await timer.until("11-02 11:30");
  expect([cloud.poolNames, told(timer)]).toEqual([["idle", "web"], []]);
  cloud.onExchange = () => {};
  await cloud.byHand("PUT", `/clusters/${id}/nodepools/${cloud.pool().id}`, { scaling_group: { desired_size: 3 } });
  await cloud.byHand("DELETE", `/clusters/${id}/nodepools/${idle.id}`);
  await timer.until("11-02 15:00");
  expect(told(timer)).toEqual([expect.stringMatching(/pool idle is gone, pool web needs a change: 3 to 1 nodes/)]);
  expect([cloud.poolNames, timer.size()]).toEqual([["web"], 3]);
});

test("the timer itself calls no cloud, and a watch that cannot read says so once", async () => {
  const timer = await Timer.start("11-02 10:00", watched(shop(0)));
  timer.runtime = { ...timer.runtime, cloud: undefined };
  timer.scenario.cloud.call = () =>
    Promise.reject(new CloudError("rejected", { code: "Forbidden.RAM", message: "no" }));
  await timer.until("11-02 13:30");
  expect(told(timer)).toEqual(["drift: drift: the cloud cannot be read (Forbidden.RAM)"]);
});

test("deployed, the timer reports drift, and the console can forget", async () => {
  const cloud = await Deployed.start({ durationFactor: 0.01 });
  await cloud.paste({ action: "apply", spec: watched(shop(0, { system_disk_size: 40 })) });
  cloud.pool().blocks.scaling_group.system_disk_size = 80;
  await cloud.clock.pass(3700);
  await cloud.invoke("on-timer", {
    triggerTime: new Date(cloud.clock.now()).toISOString(),
    triggerName: "tick",
    payload: "",
  });
  await cloud.settle();
  expect(JSON.stringify(cloud.told)).toContain("system_disk_size is 80");
  await cloud.paste({ action: "forget", name: "shop" });
  expect(cloud.clusters[0].tags).toEqual({});
});

test.each([
  ["without drift: report", (cloud) => cloud.apply(shop(0))],
  ["that is forgotten", (cloud) => forget(cloud)],
])("a spec %s is no longer looked at", async (_how, end) => {
  const timer = await Timer.start("11-02 10:00", watched(shop(0)));
  expect((await timer.status()).warnings).toMatchObject([{ path: "drift" }]);
  await timer.until("11-02 11:30");
  await end(timer.scenario);
  const from = timer.scenario.exchanges.length;
  await timer.until("11-02 14:00");
  expect([timer.scenario.exchanges.slice(from), (await timer.status()).drift]).toEqual([[], undefined]);
});
