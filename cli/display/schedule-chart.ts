import { count } from "../../shared/plan/phrases.ts";
import type { PoolPreview, PreviewDay } from "../../shared/schedule/preview.ts";
import { DAY_MS, type Day } from "../../shared/schedule/wall-clock.ts";
import { colors, plain } from "../output.ts";

const BARS = "▁▂▃▄▅▆▇";
const CELL_MINUTES = 30;

export const HOUR_MARKS = [0, 3, 6, 9, 12, 15, 18, 21, 24];

/** Such as "Thu 01 Oct". */
export const dayLabel = (day: Day): string => new Date(day * DAY_MS).toUTCString().slice(0, 11).replace(",", "");

export function dayRemark({ isWorking, note, isFrozen }: PreviewDay): string {
  return [isWorking ? note : note ? `off: ${note}` : "off", isFrozen && "freeze"].filter(Boolean).join(", ");
}

export function chartTitle({ pool, timezone, changes, peak }: PoolPreview): string {
  const least = changes.reduce((fewest, { size }) => Math.min(fewest, size), peak);
  return `${plain(pool)}: ${least < peak ? `${least} to ` : ""}${count(peak, "node")}, in ${timezone} time`;
}

export function savingLine({ nodeHours, peakNodeHours, peak }: PoolPreview): string {
  const figure = (hours: number): string => hours.toLocaleString("en-US", { maximumFractionDigits: 1 });
  const saved = peakNodeHours > 0 ? Math.round(100 * (1 - nodeHours / peakNodeHours)) : 0;
  return `${figure(nodeHours)} node-hours, against ${figure(peakNodeHours)} at a steady ${peak}: ${saved}% fewer.`;
}

/** Each cell shows the largest size in its half hour, so that a short rise is not lost. */
function bars({ stretches }: PreviewDay, peak: number): string {
  return Array.from({ length: 1440 / CELL_MINUTES }, (_, cell) => {
    const start = cell * CELL_MINUTES;
    const sizes = stretches.filter(({ from, to }) => from < start + CELL_MINUTES && to > start).map(({ size }) => size);
    if (sizes.length === 0) return " ";
    const size = Math.max(...sizes);
    return size === 0 ? "·" : BARS[Math.max(Math.floor((size / peak) * BARS.length) - 1, 0)];
  }).join("");
}

function sizesOf({ stretches }: PreviewDay): string {
  const sizes = stretches.map(({ size }) => size);
  return (sizes.length > 5 ? [...sizes.slice(0, 4), "…"] : sizes).join(" ");
}

export function chartLines(preview: PoolPreview): string[] {
  const days = preview.days();
  const width = Math.max(...days.map((day) => sizesOf(day).length), "nodes".length);
  const axis = HOUR_MARKS.slice(0, -1).map((hour) => `${String(hour).padStart(2, "0")}:00`.padEnd(180 / CELL_MINUTES));
  const rows = days.map((day) => {
    const paint = day.isWorking ? colors.cyan : colors.yellow;
    return `${dayLabel(day.day)}  ${paint(bars(day, preview.peak))}  ${sizesOf(day).padEnd(width)}  ${dayRemark(day)}`.trimEnd();
  });
  return [
    colors.bold(chartTitle(preview)),
    "",
    colors.dim(`${" ".repeat(12)}${axis.join("")}  nodes`),
    ...rows,
    "",
    savingLine(preview),
  ];
}
