import type { Site } from "../operations/contract.ts";
import { type Lesson, learn, type Memory, NO_MEMORY } from "../plan/memory.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { KindName } from "../spec/names.ts";
import { memories } from "./records.ts";

export const ownerOf = ({ installation }: Runtime, name: string): string => `${installation}/${name}`;

export async function recall({ store, clock }: Runtime, name: string): Promise<Memory> {
  return learn((await memories.get(store, name)) ?? NO_MEMORY, [], clock.now());
}

export async function remember({ store, clock }: Runtime, name: string, lessons: Lesson[]): Promise<void> {
  if (lessons.length > 0)
    await memories.update(store, name, (memory = NO_MEMORY) => learn(memory, lessons, clock.now()));
}

export function siteOf(
  { cloud, vault, clock }: Runtime,
  { kind, region }: { kind: KindName; region: string },
  memory: Memory,
): Site {
  return { kind, region, vault, memory, now: () => clock.now(), call: (api, input) => cloud.call(region, api, input) };
}
