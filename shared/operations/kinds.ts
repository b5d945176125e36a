import type { KindName } from "../spec/names.ts";
import { ack } from "./ack/kind.ts";
import { apsaraStack } from "./apsara/kind.ts";
import type { Kind } from "./contract.ts";
import { eflo } from "./eflo/kind.ts";

export const KINDS: Record<KindName, Kind> = { managed: ack, dedicated: ack, "apsara-stack": apsaraStack, eflo };
