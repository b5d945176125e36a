import { plain } from "../output.ts";

export function tableLines(rows: unknown[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => plain(cell ?? "")));
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}
