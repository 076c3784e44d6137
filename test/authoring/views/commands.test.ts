import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkViews } from "../../../src/authoring/views/check-views.js";
import { planViews } from "../../../src/authoring/views/plan-views.js";
import { openPackage } from "../../../src/definitions/package.js";
import { parseValues } from "../../../src/values/yaml/index.js";
import { VIEW_SPEC_SCHEMA } from "../../../src/view/spec.js";
import { repository, sharedPath } from "../../support/files.js";
import { cozyschema } from "../../support/run.js";
import { chartFile, contentsOf, object, scratchPackage, twoVersions, versionFile, write } from "../packages.js";
import { viewFile } from "./view-file.js";

const text = { type: "string" };
const withDefault = { type: "string", default: "" };
const read = (dir, file) => parseValues(readFileSync(join(dir, file), "utf8"));

async function succeed(...args) {
  const result = await cozyschema(args);
  expect(result.code, result.stderr).toBe(0);
  return result;
}

const definition = (keysOrder) => `apiVersion: cozystack.io/v1alpha1
kind: ApplicationDefinition
metadata: { name: shop }
spec:
  application: { kind: Shop, singular: shop, plural: shops }
  release: { prefix: shop-, chartRef: { kind: ExternalArtifact, name: shop } }
  dashboard:
    category: PaaS
    keysOrder: ${JSON.stringify(keysOrder)}
`;

const KEYS_ORDER = [
  ["kind"],
  ["spec", "b"],
  ["spec", "a"],
  ["spec", "backup"],
  ["spec", "backup", "y"],
  ["spec", "backup", "x"],
  ["spec", "users"],
];

const adopted = () =>
  scratchPackage({
    "Chart.yaml": chartFile(),
    "cozyrds/shop.yaml": definition(KEYS_ORDER),
    "api/v1alpha1.yaml": versionFile(
      "v1alpha1",
      object({
        a: { ...withDefault, "x-cozystack-options": { source: "storageclass" } },
        b: { "x-kubernetes-int-or-string": true, default: "1Gi", pattern: "^[0-9]+([KMGTPE]i)?$" },
        users: { type: "array", default: [], items: object({ name: text, password: text }) },
        backup: object({ x: withDefault, y: withDefault }, { default: {} }),
      }),
      { storage: true },
    ),
  });

test("a large field is a group of its own, wherever it stands", async () => {
  const large = object(Object.fromEntries([..."abcdefghijklm"].map((key) => [key, text])));
  const schema = object({ host: text, small: object({ a: text }), addons: large, grpcPort: text, zone: text });
  const dir = scratchPackage({ "api/v1.yaml": versionFile("v1", schema, { storage: true }) });
  await succeed("view", dir);
  expect(read(dir, "api/views/v1.yaml").spec.groups).toEqual([
    { title: "General", fields: ["host", "small"] },
    { title: "Addons", fields: ["addons"] },
    { title: "GRPC port and more", fields: ["grpcPort", "zone"] },
  ]);
});

test("a first view follows keysOrder and the schema, and a build then leaves keysOrder as it was", async () => {
  const dir = adopted();
  await succeed("view", dir);
  const { spec } = read(dir, "api/views/v1alpha1.yaml");
  expect(spec).toEqual({
    version: "v1alpha1",
    groups: [
      { title: "General", fields: ["b", "a"] },
      { title: "Backup", fields: ["backup"] },
      { title: "Users", fields: ["users"] },
    ],
    fields: {
      a: { options: { source: "storageclass" } },
      b: { widget: "quantity" },
      users: { itemTitle: "self.?name.orValue('')" },
      "users[].password": { widget: "password" },
      backup: { order: ["y", "x"] },
    },
  });
  await succeed("build", dir);
  const built = read(dir, "cozyrds/shop.yaml").spec;
  expect(built.dashboard.keysOrder).toEqual(KEYS_ORDER);
  expect(built.application.views).toEqual([spec]);

  const before = contentsOf(dir);
  expect((await succeed("view", dir)).stderr).toContain("Nothing was changed");
  expect(contentsOf(dir)).toEqual(before);
});

test("a build derives keysOrder from the view, and for Cozystack delivers the view with the versions", async () => {
  const view = viewFile("v1alpha1", "groups:\n  - {title: A, fields: [users, backup]}");
  const dir = write(adopted(), { "api/views/v1alpha1.yaml": view });
  await succeed("build", dir, "--cozystack");
  const { application, dashboard } = read(dir, "cozyrds/shop.yaml").spec;
  expect(dashboard.keysOrder.map((keys) => keys.join("."))).toEqual(
    "kind spec.users spec.backup spec.backup.x spec.backup.y spec.a spec.b".split(" "),
  );
  expect(application).not.toHaveProperty("views");
  expect(read(dir, "cozyrds/shop-versions.yaml").spec.views).toEqual([parseValues(view).spec]);
});

test("`bump` copies the view with its comments, and builds it", async () => {
  const view = viewFile("v1alpha1", "fields:\n  # Tenants ask about this.\n  a: {title: Class}");
  const dir = write(adopted(), { "api/views/v1alpha1.yaml": view });
  await succeed("bump", dir, "v1");
  expect(contentsOf(dir)["api/views/v1.yaml"]).toBe(view.replace("v1alpha1", "v1"));
  expect(read(dir, "cozyrds/shop.yaml").spec.application.views.map(({ version }) => version)).toEqual([
    "v1alpha1",
    "v1",
  ]);
});

const OLD = {
  size: text,
  on: { type: "boolean", default: true },
  gone: text,
  users: { type: "object", additionalProperties: object({ pin: text }) },
  owner: text,
};
const NEW = {
  volume: object({ size: text }),
  enabled: OLD.on,
  users: { type: "array", items: object({ name: text, pin: text }, { required: ["name"] }) },
  owner: text,
};
const RULES = [
  { move: "size", to: "volume.size" },
  { move: "on", to: "enabled" },
  { move: "users", key: "name" },
  { drop: "gone", reason: "It did nothing." },
];
const TEMPLATES = {
  to: "volume: { size: {{ .size }} }\nenabled: {{ .on }}\nusers:\n{{- range $name, $user := .users }}\n  - name: {{ $name }}\n    pin: {{ $user.pin }}\n{{- end }}\n",
  from: "size: {{ .volume.size }}\n'on': {{ .enabled }}\nusers:\n{{- range .users }}\n  {{ .name }}:\n    pin: {{ .pin }}\n{{- end }}\n",
};
const OLD_VIEW = `
groups:
  - { title: General, fields: [size, "on", gone] } # First.
fields:
  size: { title: Size, showIf: root.on }
  # Never in clear.
  users.*.pin: { widget: password }
variants:
  tenant: { hide: [size, gone] }`;

test.each([
  ["rules", { rules: RULES }],
  ["templates", TEMPLATES],
])("after a change by %s, dangling paths go where their fields went", async (_, conversion) => {
  const dir = scratchPackage({ ...twoVersions(OLD, NEW, conversion), "api/views/v1.yaml": viewFile("v1", OLD_VIEW) });
  const { stderr } = await succeed("view", dir, "v1");
  expect(stderr).toContain("size is now volume.size");
  expect(stderr).toContain("gone has no counterpart in v1");
  expect(read(dir, "api/views/v1.yaml").spec).toEqual({
    version: "v1",
    groups: [{ title: "General", fields: ["volume", "enabled"] }],
    fields: { "volume.size": { title: "Size", showIf: "root.enabled" }, "users[].pin": { widget: "password" } },
    variants: { tenant: { hide: ["volume.size"] } },
  });
  expect(contentsOf(dir)["api/views/v1.yaml"]).toMatch(/# First\.[^]*# Never in clear\./);
});

test("a version with no view starts from its neighbour's, and a typo is left for the author", async () => {
  const view = viewFile("v1alpha1", `${OLD_VIEW.replace("fields:\n", "fields:\n  ownr: {title: Owner}\n")}`);
  const dir = scratchPackage({ ...twoVersions(OLD, NEW, { rules: RULES }), "api/views/v1alpha1.yaml": view });
  const { code, stderr } = await cozyschema(["view", dir]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/v1\.yaml:\d+:5: the schema has no field ownr; did you mean "owner"/);
  expect(Object.keys(read(dir, "api/views/v1.yaml").spec.fields)).toEqual(["ownr", "volume.size", "users[].pin"]);
  expect(contentsOf(dir)["api/views/v1alpha1.yaml"]).toBe(view);
});

test("the JSON Schema for editors describes the same spec", () => {
  const closed = (schema) => ({
    ...schema,
    ...(schema.items && { items: closed(schema.items) }),
    ...(schema.additionalProperties && { additionalProperties: closed(schema.additionalProperties) }),
    ...(schema.properties && {
      properties: Object.fromEntries(Object.entries(schema.properties).map(([key, child]) => [key, closed(child)])),
      additionalProperties: false,
    }),
  });
  expect(read(repository, "schemas/application-view.json").properties.spec).toEqual(closed(VIEW_SPEC_SCHEMA));
});

const catalog = sharedPath("cozystack/catalog");

test.skipIf(catalog === undefined)("the first view of each of Cozystack's applications passes its check", async () => {
  const masked = [];
  for (const name of readdirSync(catalog)) {
    const { spec } = read(catalog, `${name}/definition.yaml`);
    const schema = parseValues(spec.application.openAPISchema);
    const dir = scratchPackage({ "api/v1alpha1.yaml": versionFile("v1alpha1", schema, { storage: true }) });
    cpSync(join(catalog, name, "definition.yaml"), join(dir, "cozyrds/shop.yaml"));
    const [{ path, after }] = (await planViews(dir, [])).files;
    expect(checkViews(await openPackage(dir), new Map([[path, after]]), { count: 10, seed: 1 }), name).toEqual([]);
    const fields = Object.entries(parseValues(after).spec.fields ?? {});
    masked.push(...fields.filter(([, { widget }]) => widget === "password").map(([field]) => `${name} ${field}`));
  }
  expect(masked).toEqual(expect.arrayContaining(["postgres users.*.password", "postgres backup.s3SecretKey"]));
});
