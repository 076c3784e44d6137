import { describe, expect, test } from "vitest";
import { stringifyJson } from "../../src/values/json.js";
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

/** Users go from a map to a list, whose items gain a `role` and lose their `password`. */
const users = twoVersions(
  { users: map(object({ password: string, quota: integer }), { default: {} }), note: string },
  { users: list(object({ name: string, quota: integer, role: string }), { default: [] }), note: string },
  {
    to: "users:\n{{- range $name, $user := .users }}\n- name: {{ $name }}\n  quota: {{ $user.quota }}\n{{- end }}",
    from: "users:\n{{- range .users }}\n  {{ .name }}:\n    quota: {{ .quota }}\n{{- end }}",
    losses: [{ path: "users.*.password", reason: "Passwords are generated now." }],
  },
);

describe("an edit touches only what it edits", () => {
  test.each([
    ["rabbitmq-version", { version: "v4.2" }],
    ["vm-instance-run-strategy", { runStrategy: "Manual", cpuModel: "host-passthrough" }],
    ["redis-presets", { resourcesPreset: "m1.4xlarge" }],
  ])("%s keeps %j through an old client's edit", async (name, spec) => {
    const converter = await realPackage(name);
    const stored = write(converter, spec, NEW);
    expect(edit(converter, stored, OLD, (old) => (old.external = true))).toStrictEqual({
      values: { ...stored.values, ...spec, external: true },
    });
  });

  const zedAndAmy = write(
    users,
    {
      users: [
        { name: "zed", role: "admin" },
        { name: "amy", role: "reader" },
      ],
    },
    NEW,
  );

  test("a list that is read as a map and written back is unchanged", () => {
    expect(edit(users, zedAndAmy, OLD, () => {})).toStrictEqual(zedAndAmy);
  });

  test.each([
    ["removing an entry", (spec) => delete spec.users.zed, [{ name: "amy", role: "reader" }]],
    ["adding an entry", (spec) => (spec.users.bob = {}), [...zedAndAmy.values.users, { name: "bob" }]],
    [
      "changing an entry",
      (spec) => (spec.users.amy.quota = 0),
      [
        { name: "zed", role: "admin" },
        { name: "amy", role: "reader", quota: 0 },
      ],
    ],
  ])("%s keeps the order and the others' hidden fields", (_, change, expected) => {
    expect(edit(users, zedAndAmy, OLD, change).values.users).toStrictEqual(expected);
  });

  const rules = twoVersions(
    { rules: list(object({ host: string, port: integer })) },
    { rules: list(object({ host: string, port: integer, tls: { ...string, default: "none" } })) },
  );
  const [a, b] = [
    { host: "a", port: 1 },
    { host: "b", port: 1 },
  ];
  const tlsAfter = (before, change) =>
    edit(rules, write(rules, { rules: before }, NEW), OLD, change).values.rules.map(({ tls }) => tls);

  test.each([
    ["moved", (spec) => spec.rules.reverse(), ["B", "A"]],
    ["edited in place", (spec) => (spec.rules[0].host = "c"), ["A", "B"]],
    ["edited while another is removed", (spec) => (spec.rules = [{ ...b, port: 2 }]), ["B"]],
    ["removed while another is appended", (spec) => (spec.rules = [b, { ...a, host: "c" }]), ["B", "none"]],
    ["pushed down by a new one", (spec) => spec.rules.unshift({ host: "c" }), ["none", "A", "B"]],
  ])("an item with no name keeps its own hidden fields when %s", (_, change, expected) => {
    expect(
      tlsAfter(
        [
          { ...a, tls: "A" },
          { ...b, tls: "B" },
        ],
        change,
      ),
    ).toStrictEqual(expected);
  });

  test("items that differ only in hidden fields are told apart by position", () => {
    expect(tlsAfter([{ ...a, tls: "A" }, a], (spec) => (spec.rules[0].port = 2))).toStrictEqual(["A", "none"]);
  });

  test("items that the old version does not show stay where they are", () => {
    const converter = twoVersions(
      { traits: list(string) },
      { groups: list(object({ trait: string, aggregate: string })) },
      {
        to: "groups:\n{{- range .traits }}\n- trait: {{ . }}\n{{- end }}",
        from: "traits:\n{{- range .groups }}{{ if .trait }}\n- {{ .trait }}{{ end }}{{ end }}",
      },
    );
    const stored = write(converter, { groups: [{ trait: "a" }, { aggregate: "x" }, { trait: "b" }] }, NEW);
    const groupsAfter = (traits) => write(converter, { traits }, OLD, stored).values.groups;
    expect(groupsAfter(["a", "b", "c"])).toStrictEqual([
      { trait: "a" },
      { aggregate: "x" },
      { trait: "b" },
      { trait: "c" },
    ]);
    expect(groupsAfter([])).toStrictEqual([{ aggregate: "x" }]);
  });

  test("hidden fields outlive an object that the template leaves out", () => {
    const converter = twoVersions(
      { schedule: string },
      { backup: object({ schedule: string, bucket: string }) },
      { to: "{{ with .schedule }}backup: {schedule: {{ . }} }{{ end }}", from: "schedule: {{ .backup.schedule }}" },
    );
    const stored = write(converter, { backup: { schedule: "daily", bucket: "b" } }, NEW);
    expect(write(converter, {}, OLD, stored).values.backup).toStrictEqual({ bucket: "b" });
  });
});

describe("the chart gets what the API shows", () => {
  test("a zone keeps the size that it inherited, and inherits the rest", async () => {
    const converter = await realPackage("seaweedfs-volume");
    const zones = Object.fromEntries(Array.from({ length: 500 }, (_, i) => [`dc${i}`, {}]));
    const stored = write(converter, { volume: { size: "40Gi", zones } }, NEW);
    const { values, preserved } = edit(converter, stored, OLD, (spec) => (spec.size = "80Gi"));
    expect(values.volume.size).toBe("80Gi");
    expect(Object.values(values.volume.zones)).toStrictEqual(Array(500).fill({ size: "40Gi" }));
    expect(preserved).toBeUndefined();
  });

  test("a hidden field gives way to the edit only in the item that was edited", () => {
    const converter = twoVersions(
      { ports: map(object({ open: boolean })) },
      { ports: map(object({ open: boolean, forced: boolean })) },
      {
        from: "ports:\n{{- range $name, $port := .ports }}\n  {{ $name }}: {open: {{ or $port.forced $port.open }} }\n{{- end }}",
      },
    );
    const forced = { open: true, forced: true };
    const stored = write(converter, { ports: { a: forced, b: forced } }, NEW);
    const { ports } = edit(converter, stored, OLD, (spec) => (spec.ports.b.open = false)).values;
    expect(ports).toStrictEqual({ a: forced, b: { open: false } });
  });

  test("choosing a synonym replaces a hidden value that was shown under the other name", () => {
    const converter = twoVersions(
      { preset: { ...string, enum: ["nano", "t1.nano", "large"] } },
      { size: { ...string, enum: ["t1.nano", "m1.nano", "t1.large"] } },
      { to: 'size: t1.{{ splitList "." .preset | last }}', from: 'preset: {{ splitList "." .size | last }}' },
    );
    const stored = write(converter, { preset: "t1.nano" }, OLD, write(converter, { size: "m1.nano" }, NEW));
    expect(stored.values.size).toBe("t1.nano");
    expect(converter.read(stored, OLD)).toStrictEqual({ preset: "t1.nano" });
  });

  const units = twoVersions(
    { size: integer, unit: string },
    { mebibytes: integer },
    { to: 'mebibytes: {{ mul .size (ternary 1024 1 (eq .unit "Gi")) }}', from: "size: {{ .mebibytes }}\nunit: Mi" },
  );
  const oneGi = write(units, { size: 1, unit: "Gi" }, OLD);

  test.each([
    ["through the API", write(units, { mebibytes: 2048 }, NEW, oneGi)],
    ["by another writer", { ...oneGi, values: { ...oneGi.values, mebibytes: 2048 } }],
  ])("what was kept aside never distorts a value that is changed %s", (_, stored) => {
    expect(units.read(oneGi, OLD)).toStrictEqual({ size: 1, unit: "Gi" });
    expect(units.read(stored, OLD)).toStrictEqual({ size: 2048, unit: "Mi" });
  });
});

describe("old data never returns", () => {
  test("a spelling is forgotten once the value has changed", async () => {
    const converter = await realPackage("monitoring-severities");
    const telegram = (spec) => spec.alerta.alerts.telegram;
    let stored = write(converter, { alerta: { alerts: { telegram: { disabledSeverity: " a , b," } } } }, OLD);
    expect(telegram(converter.read(stored, OLD)).disabledSeverity).toBe(" a , b,");
    for (const severities of [[], ["a", "b"]]) {
      stored = edit(converter, stored, NEW, (spec) => (telegram(spec).disabledSeverity = severities));
      expect(telegram(converter.read(stored, OLD)).disabledSeverity).toBe(severities.join());
    }
    expect(stored.preserved).toBeUndefined();
  });

  test("a hidden value is gone once an old client has changed the field", async () => {
    const converter = await realPackage("vm-instance-run-strategy");
    let stored = write(converter, { runStrategy: "Manual" }, NEW);
    for (const running of [true, false]) stored = edit(converter, stored, OLD, (spec) => (spec.running = running));
    expect(stored.values.runStrategy).toBe("Halted");
  });

  test.each([
    [OLD, {}, { amy: {} }],
    [NEW, [], [{ name: "amy" }]],
  ])("a user who is deleted and created again through %s has no password", (version, none, amy) => {
    const created = write(users, { users: { amy: { password: "hunter2" } } }, OLD);
    const deleted = write(users, { users: none }, version, created);
    expect(stringifyJson(deleted)).not.toContain("hunter2");
    expect(users.read(write(users, { users: amy }, version, deleted), OLD)).toStrictEqual({ users: { amy: {} } });
  });
});

describe("what storage cannot express", () => {
  const withPassword = write(users, { users: { amy: { password: "hunter2" } } }, OLD);

  test.each([
    ["through the API", edit(users, withPassword, NEW, (spec) => spec.users.unshift({ name: "abe" }))],
    ["by another writer", { ...withPassword, values: { _version: NEW, users: [{ name: "abe" }, { name: "amy" }] } }],
  ])("stays with its item when another is added %s", (_, stored) => {
    expect(users.read(stored, OLD).users).toStrictEqual({ abe: {}, amy: { password: "hunter2" } });
  });

  test("20 bytes of a 300 KiB object take about 20 bytes", () => {
    const many = Object.fromEntries(Array.from({ length: 3000 }, (_, i) => [`${"u".repeat(90)}${i}`, { quota: i }]));
    const spec = { users: { ...many, amy: { password: "x".repeat(20) } } };
    const stored = write(users, spec, OLD);
    expect(stringifyJson(stored.values).length).toBeGreaterThan(300 * 1024);
    expect(stringifyJson(stored.preserved).length).toBeLessThan(180);
    expect(users.read(stored, OLD)).toStrictEqual(spec);
  });

  test("the ends of a 300 KiB string do not cost its middle", () => {
    const converter = twoVersions({ script: string }, { script: string }, { to: "script: {{ trim .script }}" });
    for (const script of [`${"é😀".repeat(50_000)}\n\n`, `  ${"x".repeat(300_000)}\n`]) {
      const stored = write(converter, { script }, OLD);
      expect(stringifyJson(stored.preserved).length).toBeLessThan(180);
      expect(converter.read(stored, OLD)).toStrictEqual({ script });
    }
  });

  test("is refused, not trimmed, when it does not fit", () => {
    expect(() => write(users, { users: { amy: { password: "x".repeat(300_000) } } }, OLD)).toThrow(
      expect.objectContaining({ code: "cannot-preserve" }),
    );
  });

  test("goes when its version is retired", () => {
    const { schema } = users.version(NEW);
    const retired = converterOf([{ version: NEW, storage: true, schema }]);
    expect(edit(retired, withPassword, NEW, () => {})).toStrictEqual({ values: withPassword.values });
  });

  test("a declared loss warns the client that sets it, and only that one", () => {
    const set = users.write({ spec: { users: { amy: { password: "x" } } }, version: OLD });
    expect(set.warnings).toStrictEqual(["spec.users.amy.password: Passwords are generated now."]);
    const spec = { ...users.read(set.stored, OLD), note: "other" };
    expect(users.write({ spec, version: OLD, previous: set.stored }).warnings).toStrictEqual([]);
  });

  test("format 1 reads", () => {
    const keys = { users: { keys: { amy: { keys: { password: { show: "hunter2" } } } } } };
    const stored = {
      values: { _version: NEW, users: [{ name: "amy" }] },
      preserved: { format: 1, versions: { [OLD]: { of: "8OY79bSVZ3u", keys } } },
    };
    expect(withPassword).toStrictEqual(stored);
    expect(users.read(stored, OLD)).toStrictEqual({ users: { amy: { password: "hunter2" } } });
  });

  test.each([{}, { format: 2 }, { format: 1, versions: { [OLD]: { of: "", keys: { a: { splices: [[]] } } } } }])(
    "%j is refused, never ignored",
    (preserved) => {
      expect(() => users.read({ ...withPassword, preserved }, OLD)).toThrow(
        expect.objectContaining({ code: "stored-format" }),
      );
    },
  );
});
