import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Loading the SDK takes longer than most files run.
    isolate: false,
    // Scenarios run on a virtual clock. This only ends a test that hangs.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    env: { ALIBABA_CLOUD_ECS_METADATA_DISABLED: "true" },
  },
});
