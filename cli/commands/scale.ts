import { carryOut, type RunOptions } from "./runs.ts";

interface ScaleOptions extends RunOptions {
  until?: string;
  remove?: string[];
}

export function scale(name: string, pool: string, size: number | undefined, options: ScaleOptions): Promise<void> {
  return carryOut({ action: "scale", name, pool, size, until: options.until, remove: options.remove }, options);
}
