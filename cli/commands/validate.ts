import { count } from "../../shared/plan/phrases.ts";
import { validateSpec } from "../../shared/spec/spec.ts";
import type { CommonOptions } from "../options.ts";
import { findingLine, plain, print, printJson, tell } from "../output.ts";
import { readSpecFile } from "../spec-file.ts";

export async function validate(file: string, { json }: CommonOptions): Promise<void> {
  const { input, report } = await readSpecFile(file, true);
  if (input !== undefined) validateSpec(input, report);
  const { errors, warnings } = report;
  const valid = errors.length === 0;
  process.exitCode = valid ? 0 : 1;
  if (json) return printJson({ valid, errors, warnings });
  tell(
    ...errors.map((error) => findingLine("error", error, file)),
    ...warnings.map((warning) => findingLine("warning", warning, file)),
  );
  print(
    `${plain(file)} is ${valid ? "valid" : `not valid: ${count(errors.length, "error")}`}${warnings.length > 0 ? `, with ${count(warnings.length, "warning")}` : ""}.`,
  );
}
