import { chmodSync, rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist/cli", { recursive: true, force: true });

// Split, so that each command loads only its own code. The SDKs and SQLite stay packages of their own.
await build({
  entryPoints: ["cli/main.ts"],
  outdir: "dist/cli",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["@alicloud/*", "@darabonba/*", "better-sqlite3"],
  banner: {
    js: 'import { createRequire as createRequireForBundle } from "node:module"; const require = createRequireForBundle(import.meta.url);',
  },
  logLevel: "warning",
});
chmodSync("dist/cli/main.js", 0o755);
