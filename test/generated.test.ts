import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { generatedFiles } from "../scripts/generated.ts";

test.each([...generatedFiles()].map(([path, content]) => ({ path, content })))(
  "$path is as `npm run generate` writes it",
  ({ path, content }) => {
    expect(readFileSync(path, "utf8") === content).toBe(true);
  },
);
