import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createFlowClient, type FlowClient } from "../../shared/cloud/cloudflow.ts";
import { parseFlow } from "../engine/definition.ts";
import type { Target } from "../host/target.ts";
import { type Address, finalFlow } from "./address.ts";

/** In real time: cold starts take as long under a sandbox's fast clock. */
const LIMIT_MS = 120_000;

async function endOf(flow: FlowClient, execution: string, { isReal }: Target): Promise<string> {
  for (const deadline = Date.now() + LIMIT_MS; Date.now() < deadline; await sleep(isReal ? 2000 : 250)) {
    const described = await flow.describe(execution);
    if (!described) return "Missing";
    if (!["", "Starting", "Running"].includes(described.Status)) return described.Status;
  }
  return "Running after two minutes";
}

/** Runs flows/probe.yaml, and gives the assumption that did not hold, if there is one. */
export async function runProbe(target: Target, address: Address): Promise<string | undefined> {
  const flow = createFlowClient(target.cloud, address.region, `${address.installation}-probe`);
  const { States } = parseFlow(finalFlow("probe", address));
  const assumptionOf = (state?: string): string | undefined => States.find(({ Name }) => Name === state)?.Description;
  const first = `probe-${randomUUID()}`;
  await flow.start(first, { part: "first" });
  for (const execution of [first, `${first}-2`]) {
    const status = await endOf(flow, execution, target);
    if (status === "Succeeded") continue;
    const state = execution === first ? (await flow.states(first)).findLast(assumptionOf) : "Hand over";
    return `execution ${execution} is ${status}. It was trying whether ${assumptionOf(state) ?? "a flow starts at all"}`;
  }
  return undefined;
}
