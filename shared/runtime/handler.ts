import middy from "@middy/core";
import type { Context } from "aws-lambda";
import * as z from "zod";
import type { Runtime } from "./runtime.ts";

/** The part of Function Compute's context that handlers use. */
export interface FcContext {
  requestId: string;
  region: string;
  accountId: string;
  credentials: { accessKeyId: string; accessKeySecret: string; securityToken: string };
  function: { name: string; timeout: number };
  /** The store, cloud and clock of whatever hosts the handler. */
  runtime: Runtime;
}

export type FcHandler<Result = unknown> = (event: Buffer, context: FcContext) => Promise<Result>;

/** The time limit of every function. The lease and the settling time are measured against it. */
export const HANDLER_LIMIT_SECONDS = 60;

/** A Function Compute handler whose event is JSON of the given shape. */
export function defineHandler<Event, Result>(
  schema: z.ZodType<Event>,
  work: (event: Event, runtime: Runtime) => Promise<Result>,
): FcHandler<Result> {
  const wrapped = middy<unknown, Result>((event: unknown, context: unknown) =>
    work(event as Event, (context as FcContext).runtime),
  ).before((request) => {
    const parsed = schema.safeParse(JSON.parse(String(request.event)));
    if (!parsed.success) throw new Error(`bad event: ${z.prettifyError(parsed.error)}`);
    request.event = parsed.data;
  });
  return (event, context) => {
    const end = Date.now() + context.function.timeout * 1000;
    // With this, middy gives up just before the platform would kill the function.
    return wrapped(event, { ...context, getRemainingTimeInMillis: () => end - Date.now() } as unknown as Context);
  };
}
