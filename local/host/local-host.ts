import { randomUUID } from "node:crypto";
import { endRun } from "../../shared/runs/finish-step.ts";
import { recentRuns } from "../../shared/runs/history.ts";
import { type Door, describeRequest, openRun } from "../../shared/runs/open.ts";
import { hasEnded, jobs, type Run, runs } from "../../shared/runs/records.ts";
import type { RunRequest } from "../../shared/runs/request.ts";
import { stopRun } from "../../shared/runs/stop.ts";
import { HANDLER_LIMIT_SECONDS } from "../../shared/runtime/handler.ts";
import type { Runtime } from "../../shared/runtime/runtime.ts";
import { Engine, type SleepingClock } from "../engine/engine.ts";
import { FlowError } from "../engine/errors.ts";
import type { Execution, Journal } from "../engine/journal.ts";
import { HANDLERS, loadFlow } from "./steps.ts";

export interface HostProcess {
  id: number;
  isAlive(id: number): boolean;
}

export interface HostOptions {
  runtime: Omit<Runtime, "launch">;
  clock: SleepingClock;
  journal: Journal;
  process: HostProcess;
  runsTasksTwice?: boolean;
}

/** Carries requests through the flows on this machine. */
export class LocalHost {
  readonly engine: Engine;
  readonly runtime: Runtime;
  private readonly options: HostOptions;
  private readonly flowName: string;
  private readonly carried = new Set<string>();
  /** By run id. */
  private readonly watchers = new Map<string, (run: Run) => void>();

  constructor(options: HostOptions) {
    const flow = loadFlow("run.yaml");
    this.options = options;
    this.runtime = { ...options.runtime, launch: async (run) => this.launch(run) };
    this.flowName = flow.Name;
    this.engine = new Engine({ ...options, flows: [flow], invoke: (name, event) => this.invoke(name, event) });
  }

  /** Gives the request's run: a new one, or the same request's run that a killed process left unfinished. */
  async start(request: RunRequest, door: Door): Promise<Run> {
    const orphan = request.action === "plan" ? undefined : await this.recover(request, door);
    if (orphan) return orphan;
    const run = await openRun(this.runtime, request, door);
    if (!hasEnded(run)) this.launch(run);
    return run;
  }

  /** Runs the run's executions until it has ended. */
  async follow(run: Run, onChange: (run: Run) => void = () => {}): Promise<Run> {
    this.watchers.set(run.id, onChange);
    let last: Execution | undefined;
    for (
      let name: string | undefined = hasEnded(run) ? undefined : run.execution;
      name;
      name = last.children[0]?.name
    ) {
      last = await this.engine.run(this.flowName, name);
    }
    this.watchers.delete(run.id);
    const current = (await runs.get(this.runtime.store, run.id)) as Run;
    if (hasEnded(current)) return current;
    const message = `${last?.error?.detail ?? "the execution ended early"}: ${JSON.stringify(last?.output)}`;
    return endRun(this.runtime, current, {
      status: "failed",
      error: { code: last?.error?.code ?? "ExecutionEnded", message },
    });
  }

  /** Here an execution moves only while somebody follows its run. */
  private launch({ id, execution }: Pick<Run, "id" | "execution">): void {
    this.carried.add(id);
    if (this.options.journal.find(this.flowName, execution)) return;
    this.engine.start(this.flowName, execution, { run_id: id }, this.options.process.id);
  }

  private async invoke(name: string, event: Buffer): Promise<unknown> {
    const handler = HANDLERS[name];
    if (!handler) throw new FlowError("FC.FunctionNotFound", `there is no function ${name}`);
    const { runtime } = this;
    const credentials = { accessKeyId: "", accessKeySecret: "", securityToken: "" };
    const context = {
      requestId: randomUUID(),
      region: "",
      accountId: "",
      credentials,
      function: { name, timeout: HANDLER_LIMIT_SECONDS },
      runtime,
    };
    const output = (await handler(event, context)) as { run_id: string };
    const watcher = this.watchers.get(output.run_id);
    const run = watcher && (await runs.get(runtime.store, output.run_id));
    if (run) watcher(run);
    return output;
  }

  /** Takes over a run's execution if its process has died. Of several processes that try, one succeeds. */
  private claim(run: Run): boolean {
    const { journal, process } = this.options;
    return journal.atomically(() => {
      const executions = [run.execution, run.successor].flatMap(
        (name) => (name && journal.find(this.flowName, name)) || [],
      );
      // Our own id on a run that is not ours is a dead process's: in a container, every start gets the same id.
      const isCarried = ({ process: id }: Execution): boolean =>
        id === process.id ? this.carried.has(run.id) : !!id && process.isAlive(id);
      if (executions.length === 0 || executions.some(isCarried)) return false;
      this.carried.add(run.id);
      for (const execution of executions) journal.save({ ...execution, process: process.id }, []);
      return true;
    });
  }

  /** Here, unlike in the cloud, a dead run can be told from a slow one, so nobody has to wait for its lease to expire. */
  private async recover(request: RunRequest, door: Door): Promise<Run | undefined> {
    const { runtime } = this;
    const described = request.action === "resume" ? undefined : await describeRequest(runtime, request, door);
    const name = request.action === "resume" ? request.name : (described?.draft.name as string);
    let resumed: Run | undefined;
    for (const run of await recentRuns(runtime, name, 50)) {
      if (hasEnded(run) || !this.claim(run)) continue;
      const isWanted = !described || (await jobs.get(runtime.store, run.id))?.asked === described.asked;
      if (isWanted && !resumed) resumed = run;
      else await stopRun(runtime, run, "its process ended, and another request came");
    }
    return resumed;
  }
}
