import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";

test("--engine cloudflow makes a cluster in `sandbox --deployed`, detached and attached again", async () => {
  const home = mkdtempSync(join(tmpdir(), "ackflow-test-"));
  const env = { PATH: process.env.PATH, ACKFLOW_HOME: home, ALIBABA_CLOUD_ECS_METADATA_DISABLED: "true" };
  const serving = ["dist/cli/main.js", "sandbox", "--deployed", "--speed", "300"];
  const sandbox = spawn(process.execPath, serving, { env, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => {
    sandbox.kill();
    rmSync(home, { recursive: true });
  });
  const { url } = JSON.parse((await once(createInterface({ input: sandbox.stdout }), "line"))[0]);
  const ackflow = async (...words) => {
    const line = ["dist/cli/main.js", ...words, "--engine", "cloudflow", "--sandbox", url, "--json"];
    const {
      stdout,
      stderr,
      code = 0,
    } = await promisify(execFile)(process.execPath, line, { env }).catch((error) => error);
    return { code, stderr, ...JSON.parse(stdout) };
  };

  const started = await ackflow("apply", "examples/shop.yaml", "--detach");
  expect(started).toMatchObject({ code: 0, status: "queued" });
  const ended = await ackflow("attach", "shop");
  expect(ended).toMatchObject({ code: 0, status: "succeeded", run_id: started.run_id });
  expect(ended.stderr).toContain("create-cluster done after");
  expect((await fetch(`${url}/clusters/${ended.outputs.cluster_id}`)).status).toBe(200);
  const unapproved = await ackflow("destroy", "shop");
  expect(unapproved).toMatchObject({ code: 1, status: "needs_approval" });
  expect(unapproved.stderr).toContain(`--approve ${unapproved.digest} --engine cloudflow --sandbox ${url}`);
});
