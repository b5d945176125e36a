import { expect, test } from "vitest";
import { actionsOf, removedIds, Scenario } from "../support/scenario.ts";
import { dedicated, managed, pool, shop } from "../support/specs.ts";

const remove = (id) => ({ action: "scale", name: "shop", pool: "web", remove: [id] });
const started = async (spec) => {
  const cloud = await Scenario.start({ durationFactor: 0.1 });
  await cloud.apply(spec);
  return cloud;
};

test.each([0, 2])(
  "no pool is deleted, and no run succeeds, while only %i of 3 new nodes have ever joined",
  async (joined) => {
    const cloud = await started(shop(3));
    cloud.world.settings.nodesNeverJoin = true;
    cloud.onExchange = () =>
      cloud
        .pool("next")
        ?.nodes.slice(0, joined)
        .map((node) => Object.assign(node, { readyAt: 0 }));
    const resume = { action: "resume", name: "shop" };
    for (const request of [
      { action: "apply", spec: managed([pool("next", { desired_size: 3 })]), approve: true },
      resume,
    ]) {
      expect([(await cloud.request(request)).error?.code, cloud.pool().nodes.length]).toEqual(["NodesNotReady", 3]);
    }
    for (const node of cloud.pool("next").nodes) node.readyAt = 0;
    await cloud.succeed(resume);
    expect(cloud.poolNames).toEqual(["next"]);
  },
);

test("a named node is the one that goes, also when a running apply gets to it first", async () => {
  const cloud = await started(shop(3));
  const [{ id }] = cloud.pool().nodes;
  await Promise.all([
    cloud.apply(shop(3, {}, { timezone: "UTC" })),
    cloud.clock.pass(1).then(() => cloud.succeed(remove(id))),
  ]);
  expect([removedIds(cloud.writes()), cloud.pool().nodes.length]).toEqual([[id], 2]);
});

test("a named node is still the one that goes after its drain was blocked", async () => {
  const cloud = await started(shop(3));
  const [{ id }] = cloud.pool().nodes;
  cloud.world.settings.undrainable = [id];
  expect((await cloud.request(remove(id))).status).toBe("failed");
  cloud.world.settings.undrainable = [];
  expect(removedIds((await cloud.apply(shop(3))).writes)).toEqual([id]);
});

test("removing a node of an auto-scaling pool leaves its minimum alone", async () => {
  const cloud = await started(shop(5));
  await cloud.apply(shop(undefined, { scaling_config: { min_size: 1, max_size: 9 } }));
  expect(actionsOf((await cloud.succeed(remove(cloud.pool().nodes[0].id))).writes)).toEqual(["RemoveNodePoolNodes"]);
});

test.each([
  [2, ["RemoveNodePoolNodes"]],
  [0, ["ModifyClusterNodePool", "RemoveNodePoolNodes"]],
])("with %i own nodes, attached ones give way to a size of 2 without a dip", async (own, actions) => {
  const cloud = await started(shop(own));
  await cloud.apply(shop(undefined, { instances: ["i-one", "i-two"] }));
  const { writes } = await cloud.apply(shop(2, { instances: [] }));
  expect([actionsOf(writes), removedIds(writes), cloud.pool().nodes.length]).toEqual([actions, ["i-one", "i-two"], 2]);
});

test("nodes that are counted but never listed stop a scale-in and a deletion, and a passing gap does not", async () => {
  const cloud = await started(shop(5));
  const hidden = cloud.pool().nodes.slice(3);
  for (const node of hidden) node.createdAt = Infinity;
  for (const spec of [shop(3), shop(0), managed()]) {
    expect(await cloud.tryApply(spec, { approve: true })).toMatchObject({
      status: "refused",
      error: { code: "NodesUnlisted" },
      writes: [],
    });
  }
  for (const node of hidden) node.createdAt = cloud.clock.now() + 30_000;
  await cloud.apply(shop(3));
  expect(cloud.pool().nodes).toHaveLength(3);
});

test("a master is not attached", async () => {
  const cloud = await started(dedicated());
  const spec = dedicated([pool("web", { instances: [cloud.clusters[0].masters[0].id] })]);
  expect((await cloud.plan(spec)).error.message).toContain("already a node of this cluster");
});
