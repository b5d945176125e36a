import coerce from "semver/functions/coerce.js";
import compare from "semver/functions/compare.js";

const isMinorOnly = (version: string): boolean => version.split(".").length === 2;

/** "1.32" for "v1.32.1-aliyun.1". */
export const minorOf = (version: string): string => version.replace(/^v/, "").split(".").slice(0, 2).join(".");

/** Orders two versions on the parts that both name, so "1.32" equals each of its patches. */
export function compareVersions(a: string, b: string): number {
  const includePrerelease = a.includes("-") && b.includes("-");
  const shorten = isMinorOnly(a) || isMinorOnly(b) ? minorOf : String;
  const parse = (version: string): string => coerce(shorten(version), { includePrerelease })?.version ?? "0.0.0";
  return compare(parse(a), parse(b));
}

export function newest(versions: string[]): string | undefined {
  return versions.toSorted(compareVersions).at(-1);
}
