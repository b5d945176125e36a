import { describe, expect, test } from "vitest";
import { dedicatedRows } from "../../shared/spec/cluster/dedicated.ts";
import { managedRows } from "../../shared/spec/cluster/managed.ts";
import { poolRows } from "../../shared/spec/pool/table.ts";
import { Scenario } from "../support/scenario.ts";
import { dedicated, managed, pool } from "../support/specs.ts";
import { DEDICATED_SAMPLES, MANAGED_SAMPLES, POOL_SAMPLES } from "./samples.ts";

/** Arguments that reach the wire, but that no ACK call gives back. They are compared with what was last sent. */
const NOT_READ_BACK = {
  password: "masked",
  kms_encrypted_password: "masked",
  user_ca: "in no reply",
  api_audiences: "in no reply",
  service_account_issuer: "in no reply",
  is_enterprise_security_group: "in no reply",
  new_nat_gateway: "in no reply",
  slb_internet_enabled: "only the endpoint shows, and that can be added later",
  enable_ssh: "only in the retired `parameters`",
  pod_vswitch_ids: "only in undocumented `meta_data`, and Terway's own settings can change them",
  zone_ids: "only the vSwitches made for them show",
};

/** Arguments with planners and tests of their own. */
const TESTED_ELSEWHERE = {
  version: "upgrade",
  upgrade_policy: "upgrade",
  addons: "cluster-changes",
  node_pool_name: "pool-changes",
};

const textsIn = (value) =>
  typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : `${value}`.split(",");

/** The dotted names of every member that is a state of the cloud. */
const namesOf = (rows) =>
  Object.entries(rows).flatMap(([key, { change, type }]) =>
    change === "option" ? [] : type.members ? namesOf(type.members).map((name) => `${key}.${name}`) : [key],
  );
const has = (value, [key, ...rest]) =>
  [value].flat().some((item) => item?.[key] !== undefined && (rest.length === 0 || has(item[key], rest)));

const addons = [{ name: "ack-node-problem-detector" }];
const onlyOwn = (samples) => Object.fromEntries(Object.entries(samples).filter(([key]) => !(key in MANAGED_SAMPLES)));

describe.each([
  ["pool", poolRows, POOL_SAMPLES, POOL_SAMPLES, (values) => managed([pool("web", values)], { addons })],
  ["managed cluster", managedRows, MANAGED_SAMPLES, MANAGED_SAMPLES, (values) => managed([], values)],
  [
    "dedicated cluster",
    dedicatedRows,
    DEDICATED_SAMPLES,
    { ...onlyOwn(DEDICATED_SAMPLES), custom_san: DEDICATED_SAMPLES.custom_san },
    (values) => dedicated([], values),
  ],
])("%s", (_name, rows, samples, tried, specWith) => {
  test("has a sample for every argument and member", () => {
    const firsts = Object.fromEntries(Object.entries(samples).map(([key, [[first]]]) => [key, first]));
    expect(
      namesOf(rows).filter((name) => !has(firsts, name.split(".")) && !(name.split(".")[0] in TESTED_ELSEWHERE)),
    ).toEqual([]);
  });

  test.each(Object.keys(tried))("%s reaches the wire, reads back, and changes as its row says", async (key) => {
    const [[first, second], needs] = samples[key];
    const [before, after] = [first, second].map((value) => specWith({ ...needs, [key]: value }));
    // The sandbox refuses any key that the SDK's models lack, so a value that arrives is in a real place.
    const cloud = await Scenario.start({ durationFactor: 0.01, joinSeconds: 0, blocksMerge: false });
    const expectSent = ({ writes }, value) => {
      const sent = textsIn(writes.map(({ body, query }) => [body, query]));
      if (key === "kms_encrypted_password") expect(sent).toContainEqual(expect.stringMatching(/^Pw-/));
      else if (key !== "audit_log_config") expect(sent).toEqual(expect.arrayContaining(textsIn(value)));
    };
    expectSent(await cloud.apply(before), first);

    if (second !== undefined && rows[key].change === "fixed") {
      expect(await cloud.tryApply(after)).toMatchObject({
        status: "refused",
        writes: [],
        error: { details: [{ path: expect.stringContaining(key) }] },
      });
    } else if (second !== undefined) {
      const idBefore = cloud.pool()?.id;
      expectSent(await cloud.apply(after), second);
      expect(cloud.pool()?.id !== idBefore).toBe(rows[key].change === "replace" || key === "scaling_config");
    }

    // Without the record of what was sent, only a real read-back can tell the two values apart.
    cloud.loseStore();
    const [standing, other] =
      second === undefined || rows[key].change === "fixed"
        ? [before, second === undefined ? undefined : after]
        : [after, before];
    expect(await cloud.plan(standing)).toMatchObject({ status: "succeeded", operations: [] });
    if (!other) return;
    const { status, operations } = await cloud.plan(other);
    expect(status === "refused" || operations.length > 0).toBe(!(key in NOT_READ_BACK));
  });
});
