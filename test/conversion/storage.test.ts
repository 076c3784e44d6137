import { describe, expect, test } from "vitest";
import { edit, integer, list, object, realPackage, string, twoVersions, write } from "./build.js";

const OLD = "v1alpha1";
const NEW = "v1";
const postgres = await realPackage("postgres");
const rabbit = await realPackage("rabbitmq-version");
const withCode = (code: string) => expect.objectContaining({ code });

function errorsOf(attempt: () => unknown) {
  try {
    attempt();
  } catch (error) {
    return error.errors ?? error;
  }
  return [];
}

describe("reserved keys", () => {
  const stored = { values: { _version: NEW, _cluster: { domain: "x" } } };

  test("are hidden on read and kept on update", () => {
    expect(Object.keys(postgres.read(stored, NEW)).filter((key) => key.startsWith("_"))).toStrictEqual([]);
    expect(write(postgres, { replicas: 5 }, OLD, stored).values).toMatchObject({ ...stored.values, replicas: 5 });
  });

  test.each(["_version", "_cluster", "__proto__"])("%s is refused on write", (key) => {
    expect(() => write(postgres, JSON.parse(`{"${key}": 1}`), NEW)).toThrow(withCode("reserved-key"));
  });
});

describe("a release is blocked", () => {
  test.each([
    ["with an unknown stamp", "postgres", { _version: "v9" }, /"v9"/],
    ["with a stamp that is no string", "postgres", { _version: 1 }, /not a string/],
    ["with no stamp and the new shape", "postgres", { users: [{ name: "a" }] }, /users belongs to v1/],
    ["with no stamp and a key of the new version", "postgres", { maxConnections: 500 }, /maxConnections belongs to v1/],
    [
      "with no stamp and a new enum member",
      "redis-presets",
      { resourcesPreset: "c1.small" },
      /resourcesPreset belongs to v1/,
    ],
  ])("%s", async (_, name, values, message) => {
    const converter = await realPackage(name);
    for (const use of [
      () => converter.read({ values }, NEW),
      () => converter.migrate({ values }, NEW),
      () => write(converter, {}, NEW, { values }),
    ]) {
      expect(use).toThrow(withCode("blocked"));
      expect(use).toThrow(message);
    }
  });
});

describe("migration", () => {
  const legacy = {
    values: {
      stray: 1,
      tls: { strayToo: true },
      users: { web: { password: "p", strayInUser: [1] } },
      postgresql: { parameters: { max_connections: 250 } },
      _cluster: {},
    },
  };
  const migrated = postgres.migrate(legacy, NEW);

  test("changes no read, and changes nothing the second time", () => {
    for (const version of [OLD, NEW])
      expect(postgres.read(migrated.stored, version)).toStrictEqual(postgres.read(legacy, version));
    expect(postgres.migrate(migrated.stored, NEW).stored).toStrictEqual(migrated.stored);
  });

  test("keeps unknown keys in place if their parent is, and otherwise aside", () => {
    expect(migrated.stored.values).toMatchObject({ stray: 1, tls: { strayToo: true }, _cluster: {}, _version: NEW });
    expect(migrated.stored.values.users).toStrictEqual([{ name: "web", password: "p" }]);
    expect(migrated.setAside).toContain("spec.users.web.strayInUser");
    const edited = edit(postgres, migrated.stored, NEW, (spec) => spec.users.push({ name: "amy" }));
    expect(postgres.migrate(edited, OLD).stored.values).toMatchObject(legacy.values);
  });

  test("does not let an unknown key become a field of the new version", () => {
    const stored = { values: { _version: OLD, version: "v4.2" } };
    expect(rabbit.migrate(stored, NEW)).toMatchObject({
      stored: { values: { version: "v3.13" } },
      setAside: ["spec.version"],
    });
  });

  test("unknown keys follow their list item through an edit", () => {
    const stored = {
      values: {
        _version: NEW,
        users: [
          { name: "a", stray: 1 },
          { name: "b", stray: 2 },
        ],
      },
    };
    expect(edit(postgres, stored, OLD, (spec) => delete spec.users.a).values.users).toStrictEqual([
      { name: "b", stray: 2 },
    ]);
  });

  test("refuses invalid values that would be replaced by a default", async () => {
    const redis = await realPackage("redis-presets");
    expect(errorsOf(() => redis.migrate({ values: { resourcesPreset: "huge" } }, NEW))).toMatchObject([
      { field: "spec.resourcesPreset" },
    ]);
  });

  test("takes a number where the schema has a string, as Helm did", () => {
    const converter = twoVersions(
      { max: string },
      { limit: integer },
      { to: "limit: {{ .max }}", from: "max: {{ .limit }}" },
    );
    const { stored } = converter.migrate({ values: { max: 250 } }, NEW);
    expect([stored.values.limit, converter.read(stored, OLD).max]).toStrictEqual([250, 250]);
  });

  test("going back sets aside what only the new version can express, until the tenant changes it", async () => {
    const vm = await realPackage("vm-instance-run-strategy");
    const back = vm.migrate(write(vm, { runStrategy: "Manual", cpuModel: "host" }, NEW), OLD);
    expect(back.setAside.sort()).toStrictEqual(["spec.cpuModel", "spec.runStrategy"]);
    expect(vm.migrate(back.stored, NEW).stored.values).toMatchObject({ runStrategy: "Manual", cpuModel: "host" });

    const spec = { ...vm.read(back.stored, OLD), running: true };
    const started = vm.write({ spec, version: OLD, previous: back.stored, storeAs: OLD }).stored;
    expect(vm.migrate(started, NEW).stored.values).toMatchObject({ runStrategy: "Always", cpuModel: "host" });
  });

  test("the order of a list is kept on the way back, and holds nothing up", () => {
    const stored = write(postgres, { users: [{ name: "zed" }, { name: "amy" }] }, NEW);
    const back = postgres.migrate(stored, OLD);
    expect(back.setAside).toStrictEqual([]);
    const again = postgres.migrate(back.stored, NEW).stored;
    expect([postgres.chartValues(again), again.preserved]).toStrictEqual([postgres.chartValues(stored), undefined]);
  });

  test("a write that is ahead of the chart is stored in the chart's version, with a warning", () => {
    const { stored, warnings } = rabbit.write({ spec: { version: "v4.2" }, version: NEW, storeAs: OLD });
    expect(stored.values._version).toBe(OLD);
    expect(stored.values).not.toHaveProperty("version");
    expect(rabbit.read(stored, NEW).version).toBe("v4.2");
    expect(warnings).toStrictEqual(["spec.version: kept, but without effect while the chart expects v1alpha1"]);
  });
});

describe("validation", () => {
  const immutable = { "x-kubernetes-validations": [{ rule: "self == oldSelf", message: "is immutable" }] };
  const converter = twoVersions(
    { limit: integer, disk: string, note: string, ports: list(integer) },
    {
      maxConnections: { ...integer, maximum: 10 },
      storage: object({ class: { ...string, ...immutable } }),
      note: { ...string, maxLength: 3 },
      ports: list(object({ port: { ...integer, minimum: 1 } })),
    },
    {
      to: "maxConnections: {{ .limit }}\nstorage: {class: {{ .disk }} }\nports:\n{{- range .ports }}\n- port: {{ . }}\n{{- end }}",
      from: "limit: {{ .maxConnections }}\ndisk: {{ .storage.class }}\nports:\n{{- range .ports }}\n- {{ .port }}\n{{- end }}",
    },
  );
  const stored = write(converter, { disk: "fast" }, OLD);

  test.each([
    ["a renamed field", { disk: "fast", limit: 11 }, "spec.limit"],
    ["an immutable field", { disk: "slow", limit: 1 }, "spec.disk"],
    ["a field of the same name", { disk: "fast", note: "long" }, "spec.note"],
    ["a list item", { disk: "fast", ports: [80, 0] }, "spec.ports[1]"],
  ])("storage's rules bind an old client, and name its field: %s", (_, spec, field) => {
    expect(errorsOf(() => write(converter, spec, OLD, stored))).toMatchObject([
      { field, message: expect.stringContaining("(in v1") },
    ]);
  });

  test.each([OLD, NEW])("an invalid value that an update through %s leaves alone is accepted", (version) => {
    const invalid = { values: { limit: 99 } };
    expect(edit(converter, invalid, version, (spec) => (spec.note = "ok")).values).toMatchObject({
      maxConnections: 99,
      note: "ok",
    });
  });

  test("a release on which the template fails can be repaired in its own version", () => {
    const picky = twoVersions({ a: string }, { a: string }, { to: '{{ if eq .a "bad" }}{{ fail "no" }}{{ end }}' });
    const broken = { values: { a: "bad" } };
    expect(() => picky.read(broken, NEW)).toThrow(
      /^v1alpha1.yaml:1:\d+: converting v1alpha1 to v1 \("to" of v1alpha1\)/,
    );
    expect(write(picky, { a: "good" }, OLD, broken)).toStrictEqual({ values: { a: "good", _version: NEW } });
  });
});
