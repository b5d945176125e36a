import type { FormerNames } from "../shared/fields/block.ts";
import type { Change, Row, Table } from "../shared/fields/table.ts";
import { createPath, readPath } from "../shared/fields/wire.ts";
import { type Resource, SPEC_KINDS, type SpecKind } from "../shared/spec/kinds.ts";
import { topRows } from "../shared/spec/spec.ts";

const CHANGES: Record<Change, string> = {
  "in-place": "in place",
  "new-nodes": "new nodes only",
  replace: "replaces the pool",
  fixed: "fixed",
  option: "",
};
const NOTICE = "<!-- Made from the field tables by `npm run generate`. -->";

export const cell = (text: string): string => text.replaceAll("|", "\\|");
const code = (value: unknown): string => `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;

function meaningOf({ doc, required, conflicts, when, default: onCreate, implied }: Row): string {
  const conditions = Object.entries(when ?? {}).map(([name, value]) => `${code(name)} is ${code(value)}`);
  const fallback = onCreate ?? implied;
  return [
    required && "**Required.**",
    doc,
    fallback !== undefined && fallback !== "" && `Default: ${code(fallback)}.`,
    conditions.length > 0 && `Only when ${conditions.join(" and ")}.`,
    conflicts && `Not with ${conflicts.map(code).join(" or ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

interface Parent {
  name: string;
  change?: Change;
  wire: string | false;
  isRead: boolean;
}

function rowLines(rows: Table, parent?: Parent): string[] {
  return Object.entries(rows).flatMap(([key, row]) => {
    const change = row.change ?? parent?.change ?? "option";
    const own = createPath(key, row) || row.updateWire || false;
    const wire = parent ? parent.wire && own && `${parent.wire}.${own}` : own;
    const self = {
      name: parent ? `${parent.name}.${key}` : key,
      change,
      wire,
      isRead: parent?.isRead !== false && (!!row.planned || readPath(key, row) !== false),
    };
    const sent =
      change === "option"
        ? ""
        : [wire && code(wire), row.call && `changed by ${row.call}`, !self.isRead && "not read back"]
            .filter(Boolean)
            .join("; ");
    const line = `| ${[code(self.name), row.type.label, CHANGES[change], meaningOf(row), sent].map(cell).join(" | ")} |`;
    return [line, ...(row.type.members ? rowLines(row.type.members, self) : [])];
  });
}

const tableOf = (rows: Table): string[] => [
  "| Argument | Type | A change | Meaning | On the wire |",
  "|---|---|---|---|---|",
  ...rowLines(rows),
];

function formerLines({ renamed = {}, removed = {} }: FormerNames): string[] {
  const lines = [
    ...Object.entries(renamed).map(([name, { to }]) => `| ${code(name)} | works, with a warning: write ${code(to)} |`),
    ...Object.entries(removed).map(([name, advice]) => `| ${code(name)} | ${cell(advice)} |`),
  ];
  return lines.length > 0 ? ["", "## Former names and outputs", "", "| Name | Now |", "|---|---|", ...lines] : [];
}

function pageOf({ title, terraformName, type }: Resource): string {
  const intro = `The arguments of \`${terraformName}\`. [Specs](../specs.md) explains the kinds of change, and what absent and empty values mean.`;
  return [`# ${title}`, "", NOTICE, "", intro, "", ...tableOf(type.members), ...formerLines(type.former), ""].join(
    "\n",
  );
}

export function referencePages(): [string, string][] {
  const kinds = Object.entries<SpecKind>(SPEC_KINDS);
  const link = (resource?: Resource): string => (resource ? `[${resource.title}](${resource.page}.md)` : "none");
  const index = [
    ...["# The top level of a spec", "", NOTICE, "", ...tableOf(topRows), ""],
    ...["| `kind` | `cluster` | Each of `node_pools` |", "|---|---|---|"],
    ...kinds.map(([name, { cluster, pool }]) => `| ${code(name)} | ${link(cluster)} | ${link(pool)} |`),
    "",
  ];
  const resources = kinds.flatMap(([, { cluster, pool }]) => (pool ? [cluster, pool] : [cluster]));
  return [
    ["docs/reference/README.md", index.join("\n")],
    ...resources.map((one): [string, string] => [`docs/reference/${one.page}.md`, pageOf(one)]),
  ];
}
