import * as z from "zod";

// Loose throughout: a later release may add keys.
const time = z.iso.datetime();
const outputs = z.record(z.string(), z.unknown());
const Finding = z.looseObject({ path: z.string(), message: z.string() });

const failure = {
  code: z.string(),
  remedy: z.string().optional(),
  request_id: z.string().optional().describe("The cloud's id of the call that failed."),
  details: z.array(Finding).optional(),
};

const Brief = z.looseObject({
  run_id: z.string(),
  name: z.string(),
  action: z.string(),
  status: z.enum(["queued", "running", "succeeded", "failed", "refused", "needs_approval", "superseded", "stopped"]),
  created_at: time,
  ended_at: time.optional(),
  note: z.string().optional(),
  waiting_for: z.string().optional(),
  error: z.looseObject({ ...failure, message: z.string() }).optional(),
});

const Status = z.looseObject({
  name: z.string(),
  region: z.string().optional(),
  kind: z.string().optional(),
  state: z.enum(["not_accepted", "accepted", "retired"]),
  pools: z.array(
    z.looseObject({
      name: z.string(),
      size: z.int().optional(),
      set_by: z.string().optional(),
      until: time.optional(),
    }),
  ),
  outputs,
  outputs_at: time.optional(),
  runs: z.array(Brief),
});

/** The bodies of the HTTP API's replies, by their names in the OpenAPI document. */
export const REPLIES = {
  Run: Brief.extend({
    digest: z.string().optional(),
    operations: z.array(z.looseObject({ action: z.string(), target: z.string(), reason: z.string() })),
    warnings: z.array(Finding),
    outputs,
    left_behind: z.array(z.looseObject({ type: z.string(), id: z.string(), why: z.string() })),
  }),
  Runs: z.looseObject({ runs: z.array(Brief) }),
  Status,
  Answer: z.union([Status, z.looseObject({ stopped: z.array(Brief) })]),
  Problem: z.looseObject({ title: z.string(), status: z.int(), detail: z.string(), ...failure }),
};
