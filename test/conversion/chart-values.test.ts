import { describe, expect, test } from "vitest";
import { storedOf } from "../../src/releases/stored.js";
import {
  boolean,
  converterOf,
  edit,
  integer,
  list,
  map,
  object,
  realPackage,
  string,
  twoVersions,
  write,
} from "./build.js";

const OLD = "v1alpha1";
const NEW = "v1";
const withDefault = (schema, value) => ({ ...schema, default: value });
const limits = withDefault(object({ cpu: withDefault(string, "500m"), memory: withDefault(string, "1Gi") }), {});
const portMap = withDefault(map(object({ port: integer, tls: withDefault(boolean, false) })), { http: { port: 80 } });
const portList = withDefault(list(object({ name: string, port: integer, tls: withDefault(boolean, false) })), [
  { name: "http", port: 80 },
]);
const replicas = withDefault(integer, 2);

const conversions = {
  rules: {
    rules: [
      { move: "limits", to: "ceilings" },
      { move: "size", to: "volume.size" },
      { move: "class", to: "volume.class" },
      { move: "ports", key: "name" },
    ],
  },
  templates: {
    to: `ceilings: {{ .limits }}
volume: {size: {{ .size }}, class: {{ .class }} }
ports:{{ if not .ports }} []{{ end }}
{{- range $name, $port := .ports }}
- name: {{ $name }}
  {{- toYaml $port | nindent 2 }}
{{- end }}`,
    from: `limits: {{ .ceilings }}
size: {{ .volume.size }}
class: {{ .volume.class }}
ports:{{ if not .ports }} {}{{ end }}
{{- range .ports }}
  {{ .name }}: {{ omit . "name" | toJson }}
{{- end }}`,
  },
};

describe.each(Object.entries(conversions))("with %s", (_, conversion) => {
  const shared = { replicas, note: string, labels: withDefault({ type: "object" }, { team: "a" }) };
  const volume = object({ size: withDefault(string, "5Gi"), class: withDefault(string, "fast") });
  const converter = twoVersions(
    { ...shared, limits, ports: portMap, size: withDefault(string, "1Gi"), class: withDefault(string, "fast") },
    { ...shared, ceilings: limits, ports: portList, volume: withDefault(volume, {}) },
    conversion,
  );
  /** The default of `size` has changed, so it is always written. */
  const pinned = { volume: { size: "1Gi" } };
  const [http, db] = [
    { name: "http", port: 80 },
    { name: "db", port: 5432 },
  ];

  test.each([
    ["nothing is written but the default that changed", {}, pinned],
    ["a deleted default stays deleted", { limits: { cpu: null } }, { ...pinned, ceilings: { cpu: null } }],
    ["so does a whole map", { limits: null }, { ...pinned, ceilings: null }],
    ["and a field whose new parent has others", { size: null }, { volume: { size: null } }],
    ["and a key of a free-form map", { labels: { team: null } }, { ...pinned, labels: { team: null } }],
    ["a null that deletes nothing stays", { note: null }, { ...pinned, note: null }],
    ["a default entry joins the list", { ports: { db: { port: 5432 } } }, { ...pinned, ports: [db, http] }],
    ["unless it is deleted", { ports: { http: null, db: { port: 5432 } } }, { ...pinned, ports: [db] }],
    ["also as the last one", { ports: { http: null } }, { ...pinned, ports: [] }],
    ["a partial entry is merged", { ports: { http: { tls: false } } }, { ...pinned, ports: [{ ...http, tls: false }] }],
    ["a stated default stays", { replicas: 2, class: "fast" }, { replicas: 2, volume: { size: "1Gi", class: "fast" } }],
  ])("%s", (_, values, expected) => {
    const { stored } = converter.migrate({ values }, NEW);
    expect(stored.values).toStrictEqual({ ...expected, _version: NEW });
    for (const version of [OLD, NEW])
      expect(converter.read(stored, version)).toEqual(converter.read({ values }, version));
    const back = converter.migrate(stored, OLD).stored;
    expect(converter.chartValues(back)).toStrictEqual({ ...converter.chartValues({ values }), _version: OLD });
  });

  test("reads show what the chart gets", () => {
    const values = { limits: { cpu: null }, ports: { db: {} } };
    expect(converter.read({ values }, OLD)).toMatchObject({ ports: { db: {}, http: { port: 80 } } });
    expect(converter.read({ values }, OLD).limits).toStrictEqual({ memory: "1Gi" });
    expect(converter.read({ values }, NEW).ceilings).toStrictEqual({ memory: "1Gi" });
  });

  test.each([OLD, NEW])("a write through %s stores defaults, but not over a null that it did not touch", (version) => {
    const stored = edit(
      converter,
      { values: { limits: { cpu: null }, note: null } },
      version,
      (spec) => spec.replicas++,
    );
    expect(stored.values).toMatchObject({ replicas: 3, note: null, ceilings: { cpu: null, memory: "1Gi" } });
    const restored = edit(converter, stored, OLD, (spec) => (spec.limits.cpu = "500m"));
    expect(restored.values.ceilings).toStrictEqual({ cpu: "500m", memory: "1Gi" });
  });

  test.each([OLD, NEW])("a write through %s that changes no field leaves the values as they are", (version) => {
    const values = { limits: { cpu: null } };
    expect(edit(converter, { values }, version, () => {}).values).toBe(values);
  });

  test("a write that omits a default entry gets it, unless its client could not read it", () => {
    const spec = { ports: { db: {} } };
    const created = write(converter, spec, OLD);
    expect(Object.keys(converter.read(created, OLD).ports).sort()).toStrictEqual(["db", "http"]);
    const without = edit(converter, created, NEW, (each) => each.ports.pop());
    const { stored } = converter.write({
      spec: { ...spec, replicas: 3 },
      version: OLD,
      previous: without,
      storeAs: OLD,
    });
    expect(stored.values.ports).toStrictEqual({ db: { tls: false }, http: null });
  });

  describe("a release with a valuesFrom", () => {
    const release = (valuesFrom, annotations = {}) =>
      storedOf({ metadata: { annotations }, spec: { valuesFrom, values: { note: "a" } } });
    const own = [{ kind: "ConfigMap", name: "size" }];
    const platform = { kind: "Secret", name: "cozystack-values" };

    test("waits until it is checked for that version, and is told what would be overridden", () => {
      const waitsFor = (...args) => converter.migrate(release(...args), NEW).waitsFor;
      expect(waitsFor(own)).toMatch(/overridden at volume.size.*cozystack.io\/values-from-checked=v1/);
      expect(waitsFor(own, { "cozystack.io/values-from-checked": OLD })).toBeDefined();
      expect(waitsFor([{ ...platform, targetPath: "size" }])).toBeDefined();
      expect(waitsFor(own, { "cozystack.io/values-from-checked": NEW })).toBeUndefined();
      expect(waitsFor([platform])).toBeUndefined();
    });

    test.each([OLD, NEW])("keeps its version and gets no default from a write through %s", (version) => {
      const edited = edit(converter, release(own), version, (spec) => (spec.replicas = 3));
      expect(edited).toStrictEqual({ values: { note: "a", replicas: 3, _version: OLD } });
      const again = { ...release(own), ...edited };
      expect(edit(converter, again, version, (spec) => (spec.replicas = 2)).values.replicas).toBe(2);
      expect(edit(converter, again, version, (spec) => delete spec.replicas).values).not.toHaveProperty("replicas");
    });
  });

  test.each([
    ["a map where a list belongs", { _version: NEW, ports: { db: { port: 1 } } }, "ports is a map"],
    ["a list where a map belongs", { _version: OLD, ports: { db: ["x"] } }, "ports.* is a list"],
    ["a map where a scalar belongs", { _version: NEW, volume: { size: { a: 1 } } }, "volume.size is a map"],
  ])("%s is never shown as empty, or built on", (_, values, reason) => {
    const blocked = expect.objectContaining({ code: "blocked", message: expect.stringContaining(reason) });
    for (const version of [OLD, NEW]) {
      expect(() => converter.read({ values }, version)).toThrow(blocked);
      expect(() => write(converter, {}, version, { values })).toThrow(blocked);
      expect(() => converter.migrate({ values }, version)).toThrow(blocked);
    }
  });

  test.each([
    [{ class: "a\u007f" }, "spec.class"],
    [{ note: "a\u0085b" }, "spec.note"],
    [{ note: "\uffff" }, "spec.note"],
    [{ labels: { ["k".repeat(1023)]: "" } }, "spec.labels"],
    [{ labels: { ["<".repeat(171)]: "" } }, "spec.labels"],
  ])("what Flux would misread is neither written nor migrated (%#)", (values, field) => {
    expect(() => write(converter, values, OLD)).toThrow(
      expect.objectContaining({ errors: [expect.objectContaining({ field })] }),
    );
    expect(() => converter.migrate({ values }, NEW)).toThrow(`blocked: ${field} has`);
    expect(() =>
      write(converter, { note: "é😀\u0001\ufeff", labels: { ["😀".repeat(1022)]: "" } }, OLD, { values }),
    ).not.toThrow();
  });
});

test("a valuesFrom holds nothing up if no field moves and no default changes", () => {
  const converter = twoVersions({ replicas }, { replicas, added: withDefault(string, "a") });
  expect(converter.migrate({ values: {}, valuesFrom: {} }, NEW)).toStrictEqual({
    stored: { values: { _version: NEW } },
    setAside: [],
  });
});

test("values that are not a map are not taken for none", () => {
  expect(() => storedOf({ spec: { values: "replicas: 5" } })).toThrow(expect.objectContaining({ code: "blocked" }));
});

test("an item gets an API default only where the new version would read it otherwise", () => {
  const side = (tls: boolean) => ({ l: list(object({ tls: withDefault(boolean, tls), n: replicas })) });
  expect(
    twoVersions(side(true), side(false)).migrate({ values: { l: [{}, { n: 2 }] } }, NEW).stored.values.l,
  ).toStrictEqual([{ tls: true }, { tls: true, n: 2 }]);
});

describe("defaults that only values.yaml has", () => {
  const fields = { tag: string, pull: string, later: string };
  const converter = converterOf([
    { version: OLD, legacyDefault: true, schema: object(fields), chartDefaults: { tag: "1", pull: "Always" } },
    {
      version: NEW,
      storage: true,
      schema: object({ ...fields, added: string }),
      chartDefaults: { tag: "2", pull: "Always", later: "x", added: "y" },
    },
  ]);

  test("are kept for the chart, and a new one applies only to a new field", () => {
    const { stored } = converter.migrate({ values: {} }, NEW);
    expect(stored.values).toStrictEqual({ tag: "1", later: null, _version: NEW });
    expect(converter.read(stored, NEW)).toStrictEqual({ tag: "1", pull: "Always", added: "y" });
  });

  test("are stored by a write only if it sends them", () => {
    expect(write(converter, { pull: "Always" }, NEW).values).toStrictEqual({ pull: "Always", _version: NEW });
  });

  test("are not deleted on a guess, if the old version does not say what it had", () => {
    const unsaid = converterOf([
      { version: OLD, legacyDefault: true, schema: object(fields) },
      { version: NEW, storage: true, schema: object(fields), chartDefaults: { tag: "2" } },
    ]);
    expect(unsaid.migrate({ values: {} }, NEW).stored.values).toStrictEqual({ _version: NEW });
  });
});

describe.each([
  ["rules", { rules: [{ move: "size", to: "volume.size" }] }],
  ["templates", { to: "volume: {size: {{ .size }} }", from: "size: {{ .volume.size }}" }],
])("a default on the object into which %s move a field", (_, conversion) => {
  const converter = twoVersions(
    { size: withDefault(string, "1Gi") },
    { volume: withDefault(object({ size: string, class: string }), { size: "1Gi", class: "fast" }) },
    conversion,
  );

  test.each([
    [{}, {}, { size: "1Gi", class: "fast" }],
    [{ size: "5Gi" }, { volume: { size: "5Gi" } }, { size: "5Gi", class: "fast" }],
    [{ size: null }, { volume: { size: null } }, { class: "fast" }],
  ])("gives the new fields their values when %j is migrated", (values, migrated, volume) => {
    const { stored } = converter.migrate({ values }, NEW);
    expect(stored.values).toStrictEqual({ ...migrated, _version: NEW });
    expect(converter.read(stored, NEW)).toStrictEqual({ volume });
  });

  test("applies to what an old client creates", () => {
    expect(converter.read(write(converter, { size: "5Gi" }, OLD), NEW).volume.class).toBe("fast");
  });

  test("stays deleted through an old client's edit and a rollback", () => {
    const deleted = { values: { volume: { class: null }, _version: NEW } };
    const edited = edit(converter, deleted, OLD, (spec) => (spec.size = "5Gi"));
    for (const stored of [edited, converter.migrate(edited, OLD).stored])
      expect(converter.read(stored, NEW)).toStrictEqual({ volume: { size: "5Gi" } });
  });
});

test("a field that was unset gets no value from the default of the object that it moves into", () => {
  const converter = twoVersions(
    { size: string, class: string },
    { volume: withDefault(object({ size: string, class: string }), { class: "fast" }) },
    { rules: ["size", "class"].map((field) => ({ move: field, to: `volume.${field}` })) },
  );
  expect(converter.migrate({ values: { size: "5Gi" } }, NEW).stored.values.volume).toStrictEqual({
    size: "5Gi",
    class: null,
  });
});

test("a kind with one version is read as Cozystack reads it, and keeps its nulls too", () => {
  const converter = converterOf([{ version: OLD, storage: true, schema: object({ limits, replicas }) }]);
  const stored = { values: { limits: { cpu: null } } };
  expect(converter.read(stored, OLD).limits.cpu).toBe("500m");
  expect(edit(converter, stored, OLD, (spec) => spec.replicas++).values.limits).toStrictEqual({
    cpu: null,
    memory: "1Gi",
  });
});

describe("a default entry that a template moves out of its map", async () => {
  const postgres = await realPackage("postgres");
  const migrated = (parameters) => postgres.migrate({ values: { postgresql: { parameters } } }, NEW).stored.values;

  test("is deleted where it went, and leaves no null for the new chart's schema to refuse", () => {
    expect(migrated({ max_connections: null })).toStrictEqual({ maxConnections: null, _version: NEW });
  });

  test("is not written because another entry is stated", () => {
    expect(migrated({ jit: "off" })).toStrictEqual({ postgresql: { parameters: { jit: "off" } }, _version: NEW });
  });
});
