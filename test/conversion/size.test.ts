import { expect, test } from "vitest";
import { stringifyJson } from "../../src/values/json.js";
import { edit, realPackage, twoVersions, write } from "./build.js";

test("1.5 MB with 10,000 list items converts, and an edit of it keeps their order", async () => {
  const postgres = await realPackage("postgres");
  const users = Array.from({ length: 10_000 }, (_, i) => ({ name: `user-${10_000 - i}`, password: "p".repeat(120) }));
  const stored = write(postgres, { users }, "v1");
  expect(stringifyJson(stored.values).length).toBeGreaterThan(1_500_000);
  const edited = edit(postgres, stored, "v1alpha1", (spec) => delete spec.users["user-10000"]);
  expect(edited.values.users).toStrictEqual(users.slice(1));
});

test("stored values that nest too deep are an error of ours", () => {
  let deep = {};
  for (let depth = 0; depth < 9000; depth++) deep = { deep };
  const converter = twoVersions({ deep: { type: "object" } }, { deep: { type: "object" } });
  expect(() => converter.read({ values: deep }, "v1")).toThrow(expect.objectContaining({ code: "limit-exceeded" }));
});
