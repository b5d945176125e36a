import { isObject, type JsonObject } from "../fields/json.ts";
import type { Table, ValueType } from "../fields/table.ts";
import type { FieldChange } from "./plan.ts";

/** The value with its secrets and scripts masked, however deep they lie. */
function shown(type: ValueType | undefined, value: unknown): unknown {
  if (!type?.members) return type?.mask ?? value;
  if (Array.isArray(value)) return value.map((item) => shown(type, item));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, shown(type.members?.[key]?.type, item)]));
}

/** The arguments of a new resource, as its plan lists them. */
export function changesOnCreation(rows: Table, values: JsonObject): FieldChange[] {
  return Object.entries(rows)
    .filter(([key]) => values[key] !== undefined)
    .map(([key, row]) => ({ path: key, change: row.change ?? "option", to: shown(row.type, values[key]) }));
}
