import { randomBytes } from "node:crypto";
import * as z from "zod";
import { FlowError } from "../engine/errors.ts";
import { type Action, invalid, Refusal, rpcAction } from "../sandbox/action.ts";
import { encrypt } from "../sandbox/kms.ts";
import { CloudFlow, type FlowSurroundings } from "./cloudflow.ts";
import { type FunctionClock, Functions } from "./functions.ts";
import { FlowProps, FunctionProps, StackProps } from "./props.ts";
import { ACCOUNT, Stacks } from "./stacks.ts";
import type { Table } from "./tablestore.ts";
import { Triggers } from "./triggers.ts";

export type AccountOptions = Omit<FlowSurroundings, "functions" | "stacks"> & Omit<FunctionClock, "now">;

function checked<T>(schema: z.ZodType<T>, props: unknown): T {
  const parsed = schema.safeParse(props);
  if (!parsed.success) throw invalid(z.prettifyError(parsed.error));
  return parsed.data;
}

/** The part of a simulated account that holds installations. It lives in memory, and all regions share it. */
export class Account {
  readonly stacks = new Stacks();
  /** By instance and table. */
  readonly tables = new Map<string, Table>();
  readonly buckets = new Map<string, Map<string, Buffer>>();
  /** ACK's service roles all exist, but for these. */
  readonly missingServiceRoles = new Set<string>();
  readonly functions: Functions;
  readonly flows: CloudFlow;
  readonly triggers: Triggers;
  readonly options: AccountOptions;

  constructor(options: AccountOptions) {
    const now = (): number => options.clock.now();
    this.options = options;
    this.functions = new Functions({ ...options, now });
    this.flows = new CloudFlow({ ...options, functions: this.functions, stacks: this.stacks });
    this.triggers = new Triggers(this.functions, this.stacks, now);
  }

  get actions(): Action[] {
    return [
      ...this.flows.actions,
      rpcAction("2015-04-01", "GetCallerIdentity", [], () => ({ AccountId: ACCOUNT })),
      rpcAction("2015-05-01", "GetRole", ["RoleName"], ({ query: { RoleName = "" } }) => {
        const exists = RoleName.startsWith("Aliyun")
          ? !this.missingServiceRoles.has(RoleName)
          : this.stacks.role(RoleName);
        if (!exists) throw new Refusal(404, "EntityNotExist.Role", "The role does not exist.");
        return { Role: { RoleName } };
      }),
      rpcAction("2016-01-20", "GenerateDataKey", ["KeyId", "KeySpec"], ({ query: { KeyId = "" } }) => {
        if (KeyId.startsWith("alias/") && !this.stacks.find("KMS::Alias", { AliasName: KeyId })[0])
          throw new Refusal(404, "Forbidden.AliasNotFound", "The specified Alias is not found.");
        const Plaintext = randomBytes(32).toString("base64");
        return { KeyId, Plaintext, CiphertextBlob: encrypt(Plaintext) };
      }),
    ];
  }

  /** What a component's `deploy` does. `content` is the bundle, the definition or the template. */
  deploy(kind: string, given: unknown, content: string): void {
    if (kind === "functions") {
      const props = checked(FunctionProps, given);
      const { project: ProjectName, logstore: LogstoreName } = props.logConfig;
      if (!this.stacks.role(props.role)) throw invalid(`there is no role ${props.role}`);
      if (!this.stacks.find("SLS::Logstore", { ProjectName, LogstoreName })[0])
        throw invalid(`there is no logstore ${LogstoreName}`);
      this.functions.put(props, content);
    } else if (kind === "flows") {
      try {
        this.flows.put(checked(FlowProps, given), content);
      } catch (error) {
        throw error instanceof FlowError ? invalid(error.message, error.code) : error;
      }
    } else {
      this.stacks.put(checked(StackProps, given), content);
      this.followStacks();
    }
  }

  remove(kind: string, { name = "", functionName = "" }: Record<string, string>): void {
    if (kind === "functions") this.functions.remove(functionName);
    else (kind === "flows" ? this.flows : this.stacks).byName.delete(name);
    this.followStacks();
  }

  /** Data lasts as long as its table or bucket. */
  private followStacks(): void {
    const follow = <T>(held: Map<string, Map<string, T>>, names: string[]): void => {
      for (const name of held.keys()) if (!names.includes(name)) held.delete(name);
      for (const name of names) held.set(name, held.get(name) ?? new Map());
    };
    follow(
      this.tables,
      this.stacks.find("OTS::Table").map((table) => `${table.InstanceName}/${table.TableName}`),
    );
    follow(
      this.buckets,
      this.stacks.find("OSS::Bucket").map((bucket) => bucket.BucketName),
    );
  }
}
