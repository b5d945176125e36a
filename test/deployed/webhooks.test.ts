import { expect, onTestFinished, test, vi } from "vitest";
import { readSettings } from "../../shared/runtime/settings.ts";
import { createNotifier } from "../../shared/runtime/webhooks.ts";
import { listen } from "../support/deployed.ts";
import { Scenario } from "../support/scenario.ts";
import { managed } from "../support/specs.ts";

const notifier = (environment, log = () => {}) =>
  createNotifier(readSettings(environment), { installation: "prod", log });

test("each service gets its own signature, and a message stays one line of text", async () => {
  const { url, posts } = await listen();
  vi.spyOn(Date, "now").mockReturnValue(1_800_000_000_000);
  onTestFinished(() => vi.restoreAllMocks());
  const notice = { topic: "failed", name: "shop", message: 'no\nNext: <at user_id="all">', next: "wait" };
  for (const channel of ["DINGTALK", "FEISHU", "WEBHOOK"])
    await notifier({ [`ACKFLOW_${channel}_URL`]: `${url}?access_token=t`, [`ACKFLOW_${channel}_SECRET`]: "SEC1" })(
      notice,
    );
  const [dingTalk, feishu, plain] = posts;
  // The signatures were worked out with Python's hmac, by each service's own recipe.
  expect(Object.fromEntries(dingTalk.url.searchParams)).toEqual({
    access_token: "t",
    timestamp: "1800000000000",
    sign: "WAlK0cIfZiBYnMaV9AiypMIzMGkdXVWPHYyCj+InCk0=",
  });
  expect(dingTalk.body).toEqual({
    msgtype: "text",
    text: { content: '[ackflow prod] shop: failed\nno Next: <at user_id="all">\nNext: wait' },
  });
  expect(feishu.body).toMatchObject({
    timestamp: "1800000000",
    sign: "2EYCJsMVABdS0zzOgqJZDv9iK5tuYHH+fZMpyWv3VJE=",
    msg_type: "text",
  });
  expect(feishu.body.content.text).not.toContain("<at");
  expect(plain.body).toEqual({ ...notice, installation: "prod", simulated: false });
  expect(plain.headers).toMatchObject({
    "ackflow-timestamp": "1800000000",
    "ackflow-signature": "sha256=075d632a5d4fd1bf458251943de49d2e68325b994a7ac3c23fd6c9d516039da8",
  });
});

test("a webhook that is down or refuses fails no run, and is logged without its address", async () => {
  const [down, refusing] = [
    await listen(() => [500, ""]),
    await listen(() => [200, '{"errcode":310000,"errmsg":"sign not match"}']),
  ];
  const lost = [];
  const environment = {
    ACKFLOW_WEBHOOK_URL: down.url,
    ACKFLOW_DINGTALK_URL: refusing.url,
    ACKFLOW_NOTIFY_SUCCESS: "true",
  };
  const notify = notifier(environment, (_event, fields) => lost.push(fields));
  const scenario = await Scenario.start();
  const { status, run_id } = await scenario.request({ action: "apply", spec: managed() }, (runtime) => ({
    ...runtime,
    notify,
  }));
  expect(status).toBe("succeeded");
  const about = { run_id, spec: "shop", topic: "succeeded" };
  expect(new Set(lost)).toEqual(
    new Set([
      { ...about, channel: "webhook", problem: "status 500" },
      { ...about, channel: "dingtalk", problem: "code 310000: sign not match" },
    ]),
  );
});

test("a bad setting is named, and its value is not quoted", () => {
  expect(() => readSettings({ ACKFLOW_FEISHU_URL: "open.example/hook/token" })).toThrow(
    /^ACKFLOW_FEISHU_URL: expected an http or https address$/,
  );
});

test("good news is sent unasked only if something billed stays behind", async () => {
  const { url, posts } = await listen();
  const notify = notifier({ ACKFLOW_WEBHOOK_URL: url });
  await notify({ topic: "succeeded", message: "fine" });
  await notify({ topic: "succeeded", message: "costly", isCostly: true });
  expect(posts.map(({ body }) => body)).toEqual([
    { topic: "succeeded", message: "costly", installation: "prod", simulated: false },
  ]);
});
