import { isAlias, parseDocument, visit } from "yaml";
import * as z from "zod";
import { FlowError } from "./errors.ts";
import { conditionProblem, expressionProblem, templateProblems } from "./expressions.ts";
import { MAX_WAIT_SECONDS, MIN_WAIT_SECONDS, NAME } from "./limits.ts";

const checkedBy =
  <T>(problemsOf: (value: T) => string | string[] | undefined) =>
  (value: T, context: z.RefinementCtx): void => {
    for (const message of [problemsOf(value) ?? []].flat()) context.addIssue({ code: "custom", message });
  };

const outside = {
  error: ({ input }: { input?: unknown }): string =>
    input === undefined ? "is required" : `${input} is outside the subset`,
};
const template = z.record(z.string(), z.unknown()).superRefine(checkedBy((value) => templateProblems(value)));
const expression = z.string().superRefine(checkedBy(expressionProblem));

const named = { Name: z.string().min(1), Description: z.string().optional(), InputConstructor: template.optional() };
const constructing = { ...named, OutputConstructor: template.optional() };
const continuing = { ...constructing, Next: z.string().optional(), End: z.literal(true).optional() };
const rule = { Errors: z.array(z.string()).min(1), Description: z.string() };
const A_DAY = 86_400;

const RetryRule = z.strictObject({
  ...rule,
  MaxAttempts: z.int().min(0),
  IntervalSeconds: z.int().min(1).max(A_DAY),
  BackoffRate: z.number().min(1).optional(),
  MaxBackoffSeconds: z.int().min(1).max(A_DAY).optional(),
});

const Task = z.strictObject({
  Type: z.literal("Task"),
  ...continuing,
  Action: z.enum(["FC:InvokeFunction", "FNF:StartExecution"], outside),
  TaskMode: z.literal("RequestComplete", outside).optional(),
  Parameters: template,
  Retry: z.array(RetryRule).optional(),
  // What a Catch passes on without a constructor is not documented.
  Catch: z.array(z.strictObject({ ...rule, Next: z.string(), OutputConstructor: template })).optional(),
});

const State = z.discriminatedUnion(
  "Type",
  [
    Task,
    z.strictObject({ Type: z.literal("Pass"), ...continuing }),
    z.strictObject({
      Type: z.literal("Wait"),
      ...continuing,
      Seconds: z.int().min(MIN_WAIT_SECONDS).max(MAX_WAIT_SECONDS).optional(),
      "Seconds.$": expression.optional(),
    }),
    z.strictObject({
      Type: z.literal("Choice"),
      ...named,
      Branches: z
        .array(z.strictObject({ Condition: z.string().superRefine(checkedBy(conditionProblem)), Next: z.string() }))
        .min(1),
      Default: z.string(),
    }),
    z.strictObject({ Type: z.literal("Succeed"), ...constructing, End: z.literal(true).optional() }),
    z.strictObject({
      Type: z.literal("Fail"),
      ...constructing,
      Code: z.string().optional(),
      Detail: z.string("is required"),
      End: z.literal(true).optional(),
    }),
  ],
  { error: ({ input }) => `the state type ${(input as { Type?: string })?.Type} is outside the subset` },
);

const Flow = z.strictObject({
  Type: z.literal("StateMachine", "must be StateMachine: the legacy language is outside the subset"),
  SpecVersion: z.literal("v1"),
  Name: z.string().regex(NAME),
  Description: z.string().optional(),
  StartAt: z.string(),
  States: z.array(State).min(1),
});

export type Flow = z.output<typeof Flow>;
export type State = z.output<typeof State>;
export type TaskState = z.output<typeof Task>;

const PARAMETERS = {
  "FC:InvokeFunction": {
    arn: /^acs:fc:[^:]*:[^:]*:functions\/([^/]+)\/[^/]+$/,
    keys: ["resourceArn", "invocationType", "body"],
  },
  "FNF:StartExecution": { arn: /^acs:fnf:[^:]*:[^:]*:flow\/([^/]+)$/, keys: ["resourceArn", "executionName", "input"] },
};

/** The function or flow that a task calls. */
export const calleeOf = ({ Action, Parameters }: TaskState): string | undefined =>
  PARAMETERS[Action].arn.exec(String(Parameters.resourceArn))?.[1];

export interface Edge {
  to: string;
  label?: string;
  isCatch?: boolean;
}

export function edgesOf(state: State): Edge[] {
  if (state.Type === "Choice")
    return [...state.Branches.map(({ Condition, Next }) => ({ to: Next, label: Condition })), { to: state.Default }];
  const caught = state.Type === "Task" ? (state.Catch ?? []).map(({ Next }) => ({ to: Next, isCatch: true })) : [];
  return [...("Next" in state && state.Next ? [{ to: state.Next }] : []), ...caught];
}

function taskProblems(task: TaskState): string[] {
  const { Action, Parameters } = task;
  const unknown = Object.keys(Parameters).filter((key) => !PARAMETERS[Action].keys.includes(key.replace(/\.\$$/, "")));
  return [
    ...unknown.map((key) => `the parameter ${key} is outside the subset`),
    ...(calleeOf(task) ? [] : [`resourceArn ${Parameters.resourceArn} is not the ARN of an FC 3.0 function or a flow`]),
    ...(Action === "FC:InvokeFunction" && Parameters.invocationType !== "Sync"
      ? [`invocationType ${Parameters.invocationType} is outside the subset`]
      : []),
  ];
}

function stateProblems(state: State, names: string[]): string[] {
  const problems = edgesOf(state).flatMap(({ to }) => (names.includes(to) ? [] : [`there is no state ${to}`]));
  if (names.indexOf(state.Name) !== names.lastIndexOf(state.Name)) problems.push("its name is used twice");
  if ((state.Type === "Task" || state.Type === "Pass" || state.Type === "Wait") && !state.Next === !state.End)
    problems.push("needs either Next or End");
  if (state.Type === "Wait" && !state.Seconds === !state["Seconds.$"])
    problems.push("needs either Seconds or Seconds.$");
  return [...problems, ...(state.Type === "Task" ? taskProblems(state) : [])].map(
    (problem) => `${state.Name}: ${problem}`,
  );
}

/** Reads a definition in CloudFlow's current language, and refuses by name whatever this engine does not run. */
export function parseFlow(text: string): Flow {
  const document = parseDocument(text);
  const problems = document.errors.map(({ message }) => message);
  visit(document, {
    Node(_key, node) {
      if (isAlias(node) || node.tag) problems.push("YAML anchors and tags are outside the subset");
    },
  });
  const parsed = problems.length === 0 ? Flow.safeParse(document.toJS()) : undefined;
  for (const issue of parsed?.error?.issues ?? []) {
    const message =
      issue.code === "unrecognized_keys" ? `${issue.keys.join(", ")} is outside the subset` : issue.message;
    problems.push(`${issue.path.join(".") || "the flow"}: ${message}`);
  }
  const flow = parsed?.data;
  const names = flow?.States.map(({ Name }) => Name) ?? [];
  if (flow && !names.includes(flow.StartAt)) problems.push(`StartAt: there is no state ${flow.StartAt}`);
  problems.push(...(flow?.States.flatMap((state) => stateProblems(state, names)) ?? []));
  if (!flow || problems.length > 0) throw new FlowError("InvalidArgument", problems.join("; "));
  return flow;
}
