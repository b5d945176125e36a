import { createRequire } from "node:module";
import { afterAll, vi } from "vitest";

/** Loading the rig reroutes the SDK for the whole process, which later test files share. This gives it back. */
export function borrowSdk() {
  const { prototype } = createRequire(import.meta.url)("@alicloud/openapi-core").default;
  const { callApi } = prototype;
  vi.resetModules();
  afterAll(() => {
    prototype.callApi = callApi;
    vi.resetModules();
  });
}
