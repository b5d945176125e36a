import { UserError } from "../runtime/user-error.ts";
import type { Store } from "./store.ts";

/** Raise it, with a migration in `unwrap`, when a stored shape changes in a way that older records do not meet. */
export const FORMAT = 1;

const MOST_CONFLICTS = 20;

function unwrap<T>(key: string, value: unknown): T {
  const { format, data } = value as { format: number; data: T };
  if (format > FORMAT)
    throw new UserError("NewerFormat", `the record ${key} was written by a newer ackflow`, "Upgrade ackflow.");
  return data;
}

/** The records of one type, under one prefix. */
export class Records<T> {
  private readonly prefix: string;

  constructor(prefix: string) {
    this.prefix = `${prefix}/`;
  }

  async get(store: Store, id: string): Promise<T | undefined> {
    const stored = await store.get(this.prefix + id);
    return stored && unwrap<T>(this.prefix + id, stored.value);
  }

  /**
   * Changes a record atomically, and gives it as it then stands. `change` may run several times, on a copy that it
   * is free to alter; it returns undefined to leave the record alone.
   */
  async update(store: Store, id: string, change: (current: T | undefined) => T | undefined): Promise<T | undefined> {
    const key = this.prefix + id;
    for (let conflicts = 0; conflicts < MOST_CONFLICTS; conflicts++) {
      const stored = await store.get(key);
      const current = stored && unwrap<T>(key, stored.value);
      const before = JSON.stringify(current);
      const next = change(current);
      if (next === undefined) return before === undefined ? undefined : JSON.parse(before);
      if (JSON.stringify(next) === before) return next;
      if (await store.put(key, { format: FORMAT, data: next }, stored?.revision)) return next;
    }
    throw new Error(`the record ${key} keeps changing`);
  }

  /** Writes the record unless it exists, and gives the one that stands. */
  async create(store: Store, id: string, value: T): Promise<T> {
    return (await this.update(store, id, (current) => current ?? value)) as T;
  }

  async delete(store: Store, id: string): Promise<void> {
    const stored = await store.get(this.prefix + id);
    if (stored) await store.delete(this.prefix + id, stored.revision);
  }

  /** The first records whose ids start with `start`, in the order of their ids. */
  async list(store: Store, start: string, limit: number): Promise<T[]> {
    const from = this.prefix + start;
    const found = await store.range(from, `${from}\u{10ffff}`, limit);
    return found.map(({ key, value }) => unwrap<T>(key, value));
  }
}
