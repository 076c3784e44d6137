import { join } from "node:path";
import { expect, test } from "vitest";
import { defaultDefinition, parseDefinition } from "../../src/definitions/definition.js";
import { openPackage } from "../../src/definitions/package.js";
import { loadPackage } from "../../src/index.js";
import { conformancePath, scratchFolder } from "../support/files.js";

const header = "apiVersion: cozystack.io/v1\nkind: ApplicationSchema\nmetadata: {name: app}\nspec:\n";
const v1 = `${header}  version: v1\n  storage: true\n  schema: {type: object}\n`;
const v1alpha1 = (rest: string) => `${header}  version: v1alpha1\n  schema:\n    type: object\n${rest}`;

test.each([
  ["a mistyped field", "  sreved: true\n", /:8:3: spec.sreved is not a known field; did you mean "served"\?$/],
  ["a field of the wrong type", '  served: "yes"\n', /:8:3: spec.served must be true or false$/],
  [
    "a loss without a reason",
    "  conversion:\n    losses:\n    - path: a\n",
    /:10:7: spec.conversion.losses\[0\].reason is required$/,
  ],
  ["broken YAML", "  a: [\n", /:\d+:\d+: /],
  ["a bad pattern", "    properties:\n      a: {type: string, pattern: '('}\n", /:9:25: .*pattern/],
  [
    "a rule that does not type-check",
    "    properties:\n      a:\n        type: string\n        x-kubernetes-validations:\n        - rule: self > 1\n",
    /:12:11: /,
  ],
  [
    "an unknown function in a block",
    "  conversion:\n    to: |\n      a: 1\n\n        b: {{ toYml . }}\n",
    /:12:15: .*did you mean "toYaml"\?/,
  ],
  ["an unknown function in quotes", "  conversion:\n    from: 'b: {{ toYml . }}'\n", /:9:18: /],
])("%s is reported with its file, line and column", async (_, rest, message) => {
  for (const ending of ["\n", "\r\n"]) {
    const dir = scratchFolder({ "api/v1.yaml": v1, "api/v1alpha1.yaml": v1alpha1(rest).replaceAll("\n", ending) });
    await expect(loadPackage(dir)).rejects.toThrow(new RegExp(`^${dir}/api/v1alpha1.yaml${message.source}`));
  }
});

test("a folder without ApplicationSchemas says what is missing", async () => {
  await expect(loadPackage(scratchFolder())).rejects.toThrow(/api: not found/);
  await expect(loadPackage(scratchFolder({ "api/.v1.yaml": v1 }))).rejects.toThrow(/api: holds no ApplicationSchema/);
});

test("the files of a package agree on its name", async () => {
  const dir = scratchFolder({ "api/v1.yaml": v1, "api/v1alpha1.yaml": v1alpha1("").replace("app}", "other}") });
  await expect(loadPackage(dir)).rejects.toThrow(`${join(dir, "api/v1alpha1.yaml")}:3:12: metadata.name must be "app"`);
});

test.each(["../../app", "a\\b"])("the name %s could lead build out of the package", async (name) => {
  const dir = scratchFolder({ "api/v1.yaml": v1.replace("app}", `${name}}`) });
  await expect(loadPackage(dir)).rejects.toThrow(":3:12: metadata.name may not have a slash");
});

test("the library takes JSON data and nothing else", async () => {
  const pkg = await loadPackage(scratchFolder({ "api/v1.yaml": v1 }));
  const same = { from: "v1", to: "v1" };
  const cyclic = { self: {} };
  cyclic.self = cyclic;
  expect(pkg.convert({ a: undefined, b: 1n, c: 2n ** 60n }, same)).toStrictEqual({ b: 1, c: 2n ** 60n });
  expect(() => pkg.convert({ a: [new Date()] }, same)).toThrow("values.a[0] is not JSON data");
  expect(() => pkg.convert([], same)).toThrow("values must be a map");
  expect(() => pkg.write(cyclic, "v1")).toThrow(expect.objectContaining({ code: "limit-exceeded" }));
});

test("a definition converts as the package that it was made from", async () => {
  const { name, converter } = await openPackage(conformancePath("migrations/vm-instance-run-strategy"));
  const object = defaultDefinition(name, converter);
  const definition = parseDefinition(object);
  expect(definition).toMatchObject({ kind: "VmInstance", plural: "vminstances", prefix: "vm-instance-" });
  expect(JSON.parse(object.spec.application.openAPISchema)).toStrictEqual(converter.version("v1alpha1").schema);
  expect(definition.converter.convert({ running: false }, { from: "v1alpha1", to: "v1" }).runStrategy).toBe("Halted");
});

test("a definition without versions is v1alpha1, and its errors name the field", () => {
  const definition = (openAPISchema: string) => ({
    metadata: { name: "app" },
    spec: { application: { kind: "App", singular: "app", plural: "apps", openAPISchema } },
  });
  expect(parseDefinition(definition("")).converter).toMatchObject({
    storageVersion: "v1alpha1",
    legacyDefault: "v1alpha1",
  });
  expect(() => parseDefinition(definition("{"))).toThrow(
    /ApplicationDefinition\/app .*openAPISchema must be a JSON object/,
  );
});
