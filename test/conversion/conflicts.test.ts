import { describe, expect, test } from "vitest";
import { boolean, edit, integer, list, map, object, string, twoVersions, write } from "./build.js";

const OLD = "v1alpha1";
const NEW = "v1";
const many = (item) => Object.fromEntries(Array.from({ length: 600 }, (_, i) => [`item${i}`, item(i)]));
const eachItem = (body: string) => `items:\n{{- range $name, $_ := .items }}\n  {{ $name }}: ${body}\n{{- end }}`;

describe("an edit of many items at once", () => {
  test("makes hidden fields give way in just those that it contradicts", () => {
    const converter = twoVersions(
      { items: map(object({ open: boolean })) },
      { items: map(object({ open: boolean, forced: boolean, note: string })) },
      { from: eachItem("{open: {{ or .forced .open }} }") },
    );
    const forced = { open: true, forced: true, note: "n" };
    const stored = write(converter, { items: many(() => forced) }, NEW);
    const { values } = write(converter, { items: many((i) => ({ open: i % 3 === 0 })) }, OLD, stored);
    expect(values.items).toStrictEqual(many((i) => (i % 3 === 0 ? forced : { open: false, note: "n" })));
  });

  const units = twoVersions(
    { items: map(object({ size: integer, unit: string })) },
    { items: map(object({ mebibytes: integer })) },
    {
      to: eachItem('{mebibytes: {{ mul .size (ternary 1024 1 (eq .unit "Gi")) }} }'),
      from: eachItem("{size: {{ .mebibytes }}, unit: Mi}"),
    },
  );
  const oneGi = write(units, { items: many(() => ({ size: 1, unit: "Gi" })) }, OLD);
  const items = many((i) => ({ mebibytes: i % 2 ? 5 : 1024 }));

  test.each([
    ["through the API", () => write(units, { items }, NEW, oneGi)],
    ["by another writer", () => ({ ...oneGi, values: { ...oneGi.values, items } })],
  ])("%s outdates what was kept aside for just those", (_, change) => {
    const expected = many((i) => (i % 2 ? { size: 5, unit: "Mi" } : { size: 1, unit: "Gi" }));
    expect(units.read(change(), OLD).items).toStrictEqual(expected);
  });

  test("replaces hidden values by the synonyms that it chooses", () => {
    const long = "a-rather-long-preset";
    const converter = twoVersions(
      { items: map({ ...string, enum: [long, `t1.${long}`, "large"] }) },
      { items: map(string) },
      { to: eachItem('t1.{{ splitList "." . | last }}'), from: eachItem('{{ splitList "." . | last }}') },
    );
    const stored = write(converter, { items: many(() => `m1.${long}`) }, NEW);
    const { values } = write(converter, { items: many((i) => (i % 2 ? `t1.${long}` : long)) }, OLD, stored);
    expect(values.items).toStrictEqual(many((i) => `${i % 2 ? "t1" : "m1"}.${long}`));
  });
});

test("an old client can supply what `to` requires, and touches nothing else", () => {
  const converter = twoVersions(
    { owner: string },
    { team: string, version: string },
    { to: 'team: {{ required "an owner is needed" .owner }}\nversion: v3', from: "owner: {{ .team }}" },
  );
  const { values } = edit(converter, write(converter, { version: "v4" }, NEW), OLD, (spec) => (spec.owner = "amy"));
  expect(values).toStrictEqual({ team: "amy", version: "v4", _version: NEW });
});

describe("an object that `to` leaves out while it is disabled", () => {
  const converter = twoVersions(
    { enabled: boolean, schedule: string, note: string },
    { backup: object({ enabled: boolean, schedule: string, bucket: string }), note: string },
    {
      to: "{{ if .enabled }}backup: {enabled: true, schedule: {{ trim .schedule }} }{{ end }}",
      from: "enabled: {{ .backup.enabled }}\nschedule: {{ .backup.schedule }}",
    },
  );
  const backup = { enabled: false, schedule: "daily", bucket: "b" };

  test("gives up only the field that an old client changes", () => {
    const edited = edit(converter, write(converter, { backup }, NEW), OLD, (spec) => (spec.schedule = "hourly"));
    expect(edited.values.backup).toStrictEqual({ enabled: false, bucket: "b" });
    expect(converter.read(edited, OLD)).toStrictEqual({ enabled: false, schedule: "hourly" });
  });

  test("survives an edit elsewhere, though a spelling of one of its fields is kept aside", () => {
    const spelled = write(converter, { enabled: true, schedule: " daily " }, OLD);
    const disabled = write(converter, { backup }, NEW, spelled);
    expect(converter.read(disabled, OLD).schedule).toBe(" daily ");
    expect(edit(converter, disabled, OLD, (spec) => (spec.note = "n")).values.backup).toStrictEqual(backup);
  });
});

test("a correction lapses when another writer changes what it corrects, though `to` ignores that field", () => {
  const converter = twoVersions(
    { tier: string },
    { replicas: integer },
    { from: "tier: x{{ .replicas | default 1 }}" },
  );
  const stored = write(converter, { tier: "gold" }, OLD);
  expect(converter.read(stored, OLD)).toStrictEqual({ tier: "gold" });
  expect(converter.read({ ...stored, values: { ...stored.values, replicas: 3 } }, OLD)).toStrictEqual({ tier: "x3" });
});

describe("a field that is the first item of a list in the stored version", () => {
  const converter = twoVersions(
    { zones: map(object({ host: string, size: integer })) },
    { sites: list(object({ name: string, hosts: list(string), size: integer })) },
    {
      rules: [
        { move: "zones.*.host", to: "zones.*.hosts[0]" },
        { move: "zones", to: "sites", key: "name" },
      ],
    },
  );
  const sites = [
    { name: "east", hosts: ["a", "b"] },
    { name: "west", hosts: ["c"] },
  ];
  const stored = write(converter, { sites }, NEW);

  test("cannot be removed while other items follow it", () => {
    expect(() => edit(converter, stored, OLD, (spec) => delete spec.zones.east.host)).toThrow(
      expect.objectContaining({
        code: "cannot-preserve",
        message: "the edit would also remove items of sites[].hosts that only v1 shows; make it in v1",
      }),
    );
  });

  test.each([
    ["changed", (zones) => (zones.east.host = "z"), [{ name: "east", hosts: ["z", "b"] }, sites[1]]],
    ["removed if it is the only item", (zones) => delete zones.west.host, [sites[0], { name: "west" }]],
    ["removed with its parent", (zones) => delete zones.east, [sites[1]]],
  ])("can be %s", (_, change, expected) => {
    expect(edit(converter, stored, OLD, (spec) => change(spec.zones)).values.sites).toStrictEqual(expected);
  });
});
