import { FlowError } from "./errors.ts";

/** CloudFlow's documented limits for Standard mode. */
const MAX_PAYLOAD_BYTES = 64 * 1024;
export const MAX_EVENTS = 5000;
export const [MIN_WAIT_SECONDS, MAX_WAIT_SECONDS] = [1, 300];
export const NAME = /^[A-Za-z_][A-Za-z0-9_-]{0,127}$/;

export type Payload = Record<string, unknown>;

export const isPayload = (value: unknown): value is Payload =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function checkPayload(value: unknown, what: string): Payload {
  if (!isPayload(value)) throw new FlowError("InvalidArgument", `${what} must be a JSON object`);
  const bytes = Buffer.byteLength(JSON.stringify(value));
  if (bytes > MAX_PAYLOAD_BYTES)
    throw new FlowError("EntityTooLarge", `${what} has ${bytes} bytes; the limit is 64 KiB`);
  return value;
}
