import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { cpuMs } from "./cpu.ts";

const REPEATS = 15;
const at = (path) => fileURLToPath(new URL(path, import.meta.url));

const STEP = { run_id: `run-${"0".repeat(20)}`, execution: "run-1" };
const EVENTS = {
  "http-api": { rawPath: `/v1/runs/${STEP.run_id}`, requestContext: { http: { method: "GET" } } },
  probe: { step: "fail-once", execution: "probe-1" },
};

async function cpuOf(args, env) {
  const child = spawn(process.execPath, ["--require", at("report-cpu.cjs"), ...args], {
    env,
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  const [usage, errors, [status]] = await Promise.all([json(child.stdio[3]), text(child.stderr), once(child, "exit")]);
  if (status !== 0) throw new Error(`node ${args.join(" ")} ended with ${status}: ${errors}`);
  return cpuMs(usage);
}

/** CPU time of the built command line and bundles, each in a new process, against Node running an empty script. */
export async function startUpCosts() {
  let requests = 0;
  const refusingStore = createServer((_request, response) => {
    requests++;
    response.writeHead(403).end();
  });
  await once(refusingStore.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${refusingStore.address().port}`;
  const home = mkdtempSync(join(tmpdir(), "ackflow-bench-"));
  const env = {
    ACKFLOW_HOME: home,
    ACKFLOW_INSTALLATION: "ackflow",
    ACKFLOW_STORE: "ackflow",
    ALIBABA_CLOUD_ECS_METADATA_DISABLED: "true",
  };
  const cli = at("../../dist/cli/main.js");
  const subjects = [
    { name: "bare Node", args: [at("report-cpu.cjs")] },
    { name: "ackflow --help", args: [cli, "--help"] },
    { name: "ackflow validate", args: [cli, "validate", at("../../examples/shop.yaml")] },
    ...readdirSync(at("../../dist/functions")).map((name) => {
      const bundle = at(`../../dist/functions/${name}/index.js`);
      return { name, bundle, args: [at("call-once.cjs"), bundle, url, JSON.stringify(EVENTS[name] ?? STEP)] };
    }),
  ].map((subject) => ({ ...subject, samples: [] }));
  try {
    // In rounds, so that a change in the machine's load meets all alike.
    for (let round = 0; round < REPEATS; round++) {
      for (const { name, bundle, args, samples } of subjects) {
        requests = 0;
        samples.push(await cpuOf(args, env));
        if (bundle && requests === 0) throw new Error(`${name} never reached the store`);
      }
    }
  } finally {
    refusingStore.close();
    rmSync(home, { recursive: true });
  }
  const median = ({ samples }) => samples.toSorted((a, b) => a - b)[REPEATS >> 1];
  return subjects.map((subject) => ({
    name: subject.name,
    ...(subject.bundle && { bundle_kb: statSync(subject.bundle).size / 1000 }),
    cpu_ms: median(subject),
    times_bare_node: median(subject) / median(subjects[0]),
  }));
}
