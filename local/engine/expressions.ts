import { randomUUID } from "node:crypto";
import { FlowError } from "./errors.ts";
import { isPayload, type Payload } from "./limits.ts";

/** `$Input`, `$Output` and `$Context`, by their names without the `$`. */
export type Scope = Payload;

const PATH = /^\$(Input|Output|Context)(\.[\p{L}_][\p{L}\d_-]*|\[\d+\])*$/u;
const CONDITION = /^(\S+?)\s*==\s*"([^"\\]*)"$/;

/** What is wrong with an expression, if it is not in the subset. */
export function expressionProblem(expression: unknown): string | undefined {
  if (typeof expression !== "string") return "a key that ends in .$ needs an expression";
  if (expression === "uuid()" || PATH.test(expression)) return undefined;
  const called = /^(\w+)\(/.exec(expression)?.[1];
  return called ? `the function ${called} is outside the subset` : `the expression ${expression} is outside the subset`;
}

export function conditionProblem(condition: string): string | undefined {
  const [, path] = CONDITION.exec(condition) ?? [];
  return path
    ? expressionProblem(path)
    : `the condition ${condition} is outside the subset, which has only PATH == "text"`;
}

export function templateProblems(template: unknown, isInList = false): string[] {
  if (Array.isArray(template)) return template.flatMap((item) => templateProblems(item, true));
  if (!isPayload(template)) return [];
  return Object.entries(template).flatMap(([key, value]) => {
    if (key === "$") return ["the bare $ key is outside the subset"];
    if (!key.endsWith(".$")) return templateProblems(value, isInList);
    return isInList ? [`${key} inside a list is outside the subset`] : (expressionProblem(value) ?? []);
  });
}

/** What CloudFlow gives for a missing path is not documented, so here it fails, and no flow can come to rely on it. */
export function evaluate(expression: string, scope: Scope): unknown {
  if (expression === "uuid()") return randomUUID();
  let value: unknown = scope;
  for (const step of expression
    .slice(1)
    .split(/[.[\]]+/)
    .filter(Boolean)) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, step)) {
      throw new FlowError("MissingPath", `${expression} does not exist: there is no ${step}`);
    }
    value = (value as Payload)[step];
  }
  return value;
}

export function construct(template: Payload, scope: Scope): Payload {
  return Object.fromEntries(
    Object.entries(template).map(([key, value]) => {
      if (key.endsWith(".$")) return [key.slice(0, -2), evaluate(value as string, scope)];
      return [key, isPayload(value) ? construct(value, scope) : value];
    }),
  );
}

export function holds(condition: string, scope: Scope): boolean {
  const [, path = "", literal] = CONDITION.exec(condition) ?? [];
  return evaluate(path, scope) === literal;
}
