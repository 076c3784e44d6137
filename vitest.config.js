import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Generous, because cluster tests start a control plane. Speed is measured by benchmarks, never by tests.
    testTimeout: 120_000,
    hookTimeout: 240_000,
    // With --coverage. It counts what runs in the tests' own process, and not in a program that they start.
    coverage: { include: ["src/**/*.ts"], reporter: ["text", "lcovonly"] },
  },
});
