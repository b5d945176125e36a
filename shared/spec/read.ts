import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { type Finding, type Path, Report } from "../fields/report.ts";
import { MAX_SPEC_BYTES } from "./limits.ts";

export interface SpecText {
  /** Absent when the text could not be read; `report` then says why. */
  input?: unknown;
  /** Knows the line of each path, for the findings that validation adds. */
  report: Report;
}

/** Where a path starts, or its nearest ancestor that is in the file. */
function offsetOf(document: Document, path: Path): number | undefined {
  let node: unknown = document.contents;
  let offset = isNode(node) ? node.range?.[0] : undefined;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && `${key.value}` === step) : undefined;
    const item = isSeq(node) && typeof step === "number" ? node.items[step] : undefined;
    const start = pair?.key ?? item;
    if (!isNode(start)) break;
    offset = start.range?.[0];
    node = pair ? pair.value : item;
  }
  return offset;
}

/** Reads YAML or JSON. */
export function readSpecText(text: string): SpecText {
  if (Buffer.byteLength(text) > MAX_SPEC_BYTES) {
    const report = new Report();
    report.error([], "the spec is larger than the limit of 1 MiB");
    return { report };
  }
  const lineCounter = new LineCounter();
  // The library's own check for repeated keys is quadratic, so they are found below.
  const document = parseDocument(text, { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false });
  const lineAt = (offset?: number): number | undefined =>
    offset === undefined ? undefined : lineCounter.linePos(offset).line;
  const report = new Report((path) => lineAt(offsetOf(document, path)));
  const complain = (message: string, offset?: number): void => {
    report.errors.push({ path: "", message, line: lineAt(offset) } satisfies Finding);
  };
  for (const error of document.errors) complain(error.message, error.pos[0]);
  if (report.errors.length > 0) return { report };
  try {
    visit(document, {
      Scalar(_key, node) {
        // 1.30 and 007 stay as typed. Arguments that want a number take its text too.
        const isConverted = typeof node.value === "number" || typeof node.value === "boolean";
        if (isConverted && node.source !== undefined && node.source !== `${node.value}`) node.value = node.source;
      },
      Map(_key, node) {
        const seen = new Set<unknown>();
        for (const key of node.items.map((pair) => pair.key).filter(isScalar)) {
          if (seen.has(key.source) && key.source !== "<<")
            complain(`${key.source} is given twice: keep one`, key.range?.[0]);
          seen.add(key.source);
        }
      },
    });
    return report.errors.length > 0 ? { report } : { input: document.toJS(), report };
  } catch (error) {
    complain((error as Error).message);
    return { report };
  }
}
