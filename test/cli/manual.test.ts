import { join } from "node:path";
import { expect, test } from "vitest";
import { parseValues } from "../../src/index.js";
import { applicationSchema, integer, object } from "../conversion/build.js";
import { examplesOf, pages } from "../docs/pages.js";
import { repository, scratchFolder } from "../support/files.js";
import { cozyschema } from "../support/run.js";

// The built program, because commands are loaded by the names of their compiled files.
const { createProgram } = await import(join(repository, "dist/cli/program.js"));

/** A call of ours, up to a comment, a pipe or a redirection. */
const CALL = /(?<=^(?:\$ |npx |helm )?cozyschema )[a-z][^#|>&\n]*/gm;
const calls = pages
  .flatMap((page) => examplesOf(page, "sh", "console"))
  .flatMap(({ code, place }) => (code.match(CALL) ?? []).map((call) => ({ call: call.trim(), place })));

test.each(calls)("$place: $call has the flags and the arguments of its command", async ({ call }) => {
  const [name, ...words] = call.split(/ +/);
  const program = await createProgram((wanted: string) => wanted === name);
  const command = program.commands.find((candidate) => candidate.name() === name);
  const { operands, unknown } = command.parseOptions(words);
  if (unknown.join() === "--help") return;
  expect(unknown).toEqual([]);
  expect(operands.length).toBeGreaterThanOrEqual(command.registeredArguments.filter(({ required }) => required).length);
});

test("the recipe for a new field's default passes check", async () => {
  const recipe = examplesOf("docs/conversions.md", "yaml").find(({ code }) => code.includes("{ add: version"));
  const conversion = { rules: parseValues(recipe.code).rules };
  const replicas = integer;
  const version = { type: "string", enum: ["v3.13", "v4.2"], default: "v4.2" };
  const dir = scratchFolder({
    "api/v1alpha1.yaml": applicationSchema({
      version: "v1alpha1",
      legacyDefault: true,
      schema: object({ replicas }),
      conversion,
    }),
    "api/v1.yaml": applicationSchema({ version: "v1", storage: true, schema: object({ replicas, version }) }),
  });
  const { stdout } = await cozyschema(["check", dir, "--count", "100", "-o", "json"]);
  const { passed, findings } = JSON.parse(stdout);
  expect({ passed, findings: findings.filter(({ rule }) => rule !== "stale") }).toEqual({ passed: true, findings: [] });
});
