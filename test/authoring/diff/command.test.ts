import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseValues } from "../../../src/index.js";
import { formatYaml } from "../../../src/authoring/files/format-yaml.js";
import { scratchFolder } from "../../support/files.js";
import { cozyschema } from "../../support/run.js";

const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const [text, integer] = [{ type: "string" }, { type: "integer" }];

function workspace(older, newer, { conversion = undefined, save = formatYaml } = {}) {
  const schema = (spec) =>
    save({ apiVersion: "cozystack.io/v1", kind: "ApplicationSchema", metadata: { name: "shop" }, spec });
  const cwd = scratchFolder({
    "api/v1.yaml": schema({ version: "v1", legacyDefault: true, schema: older, ...(conversion && { conversion }) }),
    "api/v2.yaml": schema({ version: "v2", storage: true, schema: newer }),
  });
  const run = (line: string, input?: string) => cozyschema(line.split(" "), { cwd, input });
  return { run, read: () => readFileSync(join(cwd, "api/v1.yaml"), "utf8") };
}

test.each([
  ["YAML", formatYaml, /^ {6}# TODO: memoryGB and memoryMB differ in a unit.*\n/m],
  ["YAML with CRLF", (value) => formatYaml(value).replaceAll("\n", "\r\n"), /^(.*\r\n)+$/],
  ["JSON", (value) => JSON.stringify(value, null, 2), /"unit"/],
])("--suggest --write puts rules that convert into %s", async (_, save, written) => {
  const { run, read } = workspace(
    object({ memoryGB: integer, no: integer, gone: { type: "boolean" } }),
    object({ memoryMB: integer, "$&": object({ no: integer }) }),
    { save },
  );
  expect((await run("diff . --suggest --write")).stderr).toContain("TODO: gone has no counterpart");
  expect(read()).toMatch(written);
  const { stdout } = await run("convert . - --from v1", 'memoryGB: 4\n"no": 1');
  expect(parseValues(stdout)).toStrictEqual({ memoryMB: 4096, "$&": { no: 1 } });
});

const OLDER = object({
  size: { ...text, default: "1Gi" },
  preset: { ...text, enum: ["nano"], default: "nano" },
  users: { type: "object", additionalProperties: object({ pass: text, role: text }) },
  tls: object({ on: { type: "boolean" } }),
  old: text,
  replicas: integer,
});
const NEWER = object({
  volume: object({ size: { ...text, default: "5Gi" } }, { default: {} }),
  preset: { ...text, enum: ["t1.nano"], default: "t1.nano" },
  users: { type: "array", items: object({ name: text, password: text, role: text }) },
  tlsOn: { type: "boolean" },
  replicas: { ...integer, minimum: 1 },
  "a|`b": { ...text, description: "Takes <b>any</b> | all.\nMore." },
});

test("--markdown tells users what the rules do", async () => {
  const rules = [
    { move: "size", to: "volume.size" },
    { move: "preset", values: { nano: "t1.nano" } },
    { move: "users.*.pass", to: "users.*.password" },
    { move: "users", key: "name" },
    { move: "tls.on", to: "tlsOn" },
    { drop: "old", reason: "It did *nothing*." },
  ];
  const { stdout } = await workspace(OLDER, NEWER, { conversion: { rules } }).run("diff . --markdown");
  expect(stdout).toContain("cozyschema convert CHART values.yaml --from v1 --to v2 --in-place");
  expect(stdout.split("\n").filter((line) => /^(###|\| `)/.test(line))).toStrictEqual([
    "### Moved or changed",
    "| `size` | `volume.size` |  |",
    '| `preset` | `preset` | `nano` becomes `"t1.nano"`. |',
    "| `users` | `users` | Now a list, in which each item has its key as `name`. |",
    "| `users.*.pass` | `users[].password` |  |",
    "| `tls.on` | `tlsOn` |  |",
    "### Removed",
    "| `old` | It did \\*nothing\\*. |",
    "### Stricter",
    "| `replicas` | minimum changes from nothing to 1 |",
    "### Other defaults",
    '| `volume.size` | `"1Gi"` | `"5Gi"` |',
    "### New",
    "| `` a\\|`b `` | string |  | Takes \\<b\\>any\\</b\\> \\| all. |",
  ]);
});

test("--markdown follows a template too", async () => {
  const conversion = { to: "volume: { size: {{ .size }} }", from: "size: {{ .volume.size }}" };
  const { run } = workspace(object({ size: text, a: text }), object({ volume: object({ size: text }), a: text }), {
    conversion,
  });
  const { stdout } = await run("diff . --markdown");
  expect(stdout.split("\n").filter((line) => /^(###|\| `)/.test(line))).toStrictEqual([
    "### Moved or changed",
    "| `size` | `volume.size` |  |",
  ]);
});
