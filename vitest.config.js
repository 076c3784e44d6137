import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Generous, because cluster tests start a control plane. Speed is measured by benchmarks, never by tests.
    testTimeout: 120_000,
    hookTimeout: 240_000,
  },
});
