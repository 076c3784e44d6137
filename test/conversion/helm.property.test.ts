// Law 6, with the real Helm as the judge of what each chart gets.

import fc from "fast-check";
import { expect, test } from "vitest";
import { loadPackage } from "../../src/index.js";
import { openPackage } from "../../src/definitions/package.js";
import { parseJson, stringifyJson } from "../../src/values/json.js";
import { isMap } from "../../src/values/value.js";
import { chartFile, helmTemplate, scratchPackage, versionFile } from "../authoring/packages.js";
import { describeWith } from "../support/programs.js";
import { integer, list, map, object, string } from "./build.js";

const OLD = "v1alpha1";
const NEW = "v1";
const limits = object({ cpu: string, memory: string });
const shared = { replicas: integer, labels: { type: "object" }, args: list(string) };
const oldSchema = object({ ...shared, size: string, limits, ports: map(object({ port: integer, host: string })) });
const newSchema = object({
  ...shared,
  volume: object({ size: string }),
  ceilings: limits,
  ports: list(object({ name: string, port: integer, host: string })),
});
const oldDefaults = {
  replicas: 2,
  labels: { team: "a", tier: { level: 1 } },
  args: ["-v"],
  size: "1Gi",
  limits: { cpu: "500m", memory: "1Gi" },
  ports: { http: { port: 80, host: "h" } },
};
const newDefaults = {
  replicas: 2,
  labels: { team: "b", tier: { level: 1 }, added: "x" },
  args: ["-v"],
  volume: { size: "5Gi" },
  ceilings: { cpu: "500m", memory: "2Gi" },
  ports: [{ name: "http", port: 80, host: "h" }],
};

const conversions = {
  rules: {
    rules: [
      { move: "size", to: "volume.size" },
      { move: "limits", to: "ceilings" },
      { move: "ports", key: "name" },
    ],
  },
  templates: {
    to: "volume: {size: {{ .size }} }\nceilings: {{ .limits }}\nports:\n{{- range $name, $_ := .ports }}\n- name: {{ $name }}\n  {{- toYaml . | nindent 2 }}\n{{- end }}",
    from: 'size: {{ .volume.size }}\nlimits: {{ .ceilings }}\nports:\n{{- range .ports }}\n  {{ .name }}: {{ omit . "name" | toJson }}\n{{- end }}',
  },
};

const nullOr = (arbitrary) => fc.oneof({ weight: 1, arbitrary: fc.constant(null) }, { weight: 2, arbitrary });
const some = (fields) =>
  fc.record(Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, nullOr(value)])), {
    requiredKeys: [],
    noNullPrototype: true,
  });
const port = some({ port: fc.constantFrom(80, 81), host: fc.constantFrom("h", "i") });
const overrides = some({
  replicas: fc.constantFrom(2, 3),
  labels: some({
    team: fc.constantFrom("a", "b"),
    tier: some({ level: fc.constantFrom(1, 2) }),
    added: fc.constant("x"),
  }),
  args: fc.constantFrom([], ["-v"]),
  size: fc.constantFrom("1Gi", "5Gi"),
  limits: some({ cpu: fc.constantFrom("500m", "1"), memory: fc.constantFrom("1Gi", "2Gi") }),
  ports: some({ http: port, db: port }),
});

/** What a chart with some values.yaml gets for each of many values. One run judges them all, each under a key of its own. */
async function chartGets(defaults, all) {
  const underKeys = (pick) => stringifyJson(Object.fromEntries(all.map((values, i) => [`case${i}`, pick(values)])));
  const chart = scratchPackage({
    "Chart.yaml": chartFile(),
    "values.yaml": underKeys(() => defaults),
    "templates/values.yaml": "got: {{ toJson .Values }}\n",
  });
  const { stdout, stderr } = await helmTemplate(
    chart,
    underKeys((values) => ({ ...values, _version: "" })),
  );
  expect(stderr).toBe("");
  const got = parseJson(/^got: (.*)$/m.exec(stdout)[1]);
  return all.map((_, i) => withoutBlanks({ ...got[`case${i}`], _version: null }));
}

/** A chart's `if` and `range` take a null, and a map or list with nothing in it, as they take a missing field. */
function withoutBlanks(value, isEntry = false) {
  if (Array.isArray(value)) return value.length === 0 ? undefined : value.map((item) => withoutBlanks(item));
  if (!isMap(value)) return value ?? undefined;
  const fields = Object.entries(value).map(([key, item]) => [key, withoutBlanks(item, key === "http" || key === "db")]);
  const kept = fields.filter(([, item]) => item !== undefined);
  return kept.length === 0 && !isEntry ? undefined : Object.fromEntries(kept);
}

describeWith(["helm"], "the chart gets the same", () => {
  test.each(Object.entries(conversions))(
    "with %s, after a migration, a write, and the way back",
    async (_, conversion) => {
      const dir = scratchPackage({
        "api/v1alpha1.yaml": versionFile(OLD, oldSchema, {
          legacyDefault: true,
          chartDefaults: oldDefaults,
          conversion,
        }),
        "api/v1.yaml": versionFile(NEW, newSchema, { storage: true }),
        "values.yaml": stringifyJson(newDefaults),
      });
      const [pkg, { converter }] = [await loadPackage(dir), await openPackage(dir)];
      const all = fc.sample(overrides, { seed: Number(process.env.SEED ?? 1), numRuns: 300 });
      const migrated = all.map((values) => converter.migrate({ values }, NEW).stored);
      const written = all.map((values) => pkg.write({ ...pkg.read({ values }, OLD), replicas: 9 }, OLD, { values }));
      const back = migrated.map(({ values }) => converter.migrate({ values }, OLD).stored);

      const before = await chartGets(oldDefaults, all);
      const expected = before.map((got = {}) => withoutBlanks(pkg.convert(got, { from: OLD, to: NEW })));
      const valuesOf = (releases) => releases.map(({ values }) => values);
      expect(await chartGets(newDefaults, valuesOf(migrated))).toStrictEqual(expected);
      expect(await chartGets(newDefaults, valuesOf(written))).toStrictEqual(
        expected.map((got) => ({ ...got, replicas: 9 })),
      );
      expect(await chartGets(oldDefaults, valuesOf(back))).toStrictEqual(before);
      expect(all.map((values) => withoutBlanks(pkg.read({ values }, OLD)))).toStrictEqual(before);
      // Law 7.
      expect(migrated.map(({ values }) => "replicas" in values)).toStrictEqual(
        all.map((values) => "replicas" in values),
      );
    },
  );
});
