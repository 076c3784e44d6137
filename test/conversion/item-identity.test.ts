import { describe, expect, test } from "vitest";
import { edit, integer, list, map, object, string, twoVersions, write } from "./build.js";

const OLD = "v1alpha1";
const NEW = "v1";

describe("an item that replaces another inherits nothing, though only the writer's version has keys", () => {
  test("a map that is stored as a list", () => {
    const converter = twoVersions(
      { users: map(object({ quota: integer })) },
      { users: list(object({ login: string, quota: integer, role: string })) },
      {
        to: "users:\n{{- range $login, $user := .users }}\n- {login: {{ $login }}, quota: {{ $user.quota }} }\n{{- end }}",
        from: "users:\n{{- range .users }}\n  {{ .login }}: {quota: {{ .quota }} }\n{{- end }}",
      },
    );
    const amy = { login: "amy", role: "reader" };
    const stored = write(converter, { users: [amy, { login: "zed", quota: 1, role: "admin" }] }, NEW);
    const { values } = write(converter, { users: { amy: {}, zoe: { quota: 1 } } }, OLD, stored);
    expect(values.users).toStrictEqual([amy, { login: "zoe", quota: 1 }]);
  });

  test("a set that is stored as a list of objects", () => {
    const converter = twoVersions(
      { hosts: list(string, { "x-kubernetes-list-type": "set" }) },
      { hosts: list(object({ host: string, tls: string })) },
      {
        to: "hosts:\n{{- range .hosts }}\n- host: {{ . }}\n{{- end }}",
        from: "hosts:\n{{- range .hosts }}\n- {{ .host }}\n{{- end }}",
      },
    );
    const stored = write(converter, { hosts: [{ host: "a", tls: "A" }] }, NEW);
    expect(write(converter, { hosts: ["b"] }, OLD, stored).values.hosts).toStrictEqual([{ host: "b" }]);
  });

  test("a keyed list, of whose items something is kept aside", () => {
    const keyed = { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["port", "protocol"] };
    const [key, required] = [{ port: integer, protocol: string }, { required: ["port", "protocol"] }];
    const converter = twoVersions(
      { ports: list(object({ ...key, secret: string })) },
      { ports: list(object(key, required), keyed) },
    );
    const stored = write(converter, { ports: [{ port: 53, protocol: "TCP", secret: "s" }] }, OLD);
    const ports = [{ port: 53, protocol: "UDP" }];
    expect(write(converter, { ports }, NEW, stored)).toStrictEqual({ values: { ports, _version: NEW } });
  });
});

describe("names that a template numbers do not tell items apart", () => {
  const converter = twoVersions(
    { rules: list(object({ host: string, port: integer })) },
    { rules: list(object({ name: string, host: string, port: integer, tls: string })) },
    { to: "rules:\n{{- range $i, $rule := .rules }}\n- name: rule-{{ $i }}{{ toYaml $rule | nindent 2 }}\n{{- end }}" },
  );
  const editOne = (spec) => (spec.rules[1].port = 1);
  const removeOne = (spec) => spec.rules.shift();
  const addOne = (spec) => spec.rules.unshift({ host: "c" });

  test.each([
    [["web", "db"], editOne, ["web a A", "db b B"]],
    [["web", "db"], removeOne, ["db b B"]],
    [["web", "db"], addOne, ["rule-0 c -", "web a A", "db b B"]],
    [["rule-0", "rule-1"], removeOne, ["rule-0 b B"]],
    [["rule-0", "rule-1"], addOne, ["rule-0 c -", "rule-1 a A", "rule-2 b B"]],
  ])("%j, %o", ([first, second], change, expected) => {
    const rules = [
      { name: first, host: "a", tls: "A" },
      { name: second, host: "b", tls: "B" },
    ];
    const { values } = edit(converter, write(converter, { rules }, NEW), OLD, change);
    expect(values.rules.map(({ name, host, tls }) => `${name} ${host} ${tls ?? "-"}`)).toStrictEqual(expected);
  });

  test("but names that a user numbers do", () => {
    const named = twoVersions(
      { rules: list(object({ name: string, host: string })) },
      { rules: list(object({ name: string, host: string, tls: string })) },
    );
    const rules = (...hosts) => hosts.map((host, i) => ({ name: `rule-${i}`, host, tls: `tls-${i}` }));
    const stored = write(named, { rules: rules("a", "b") }, NEW);
    expect(write(named, { rules: rules("b", "a") }, OLD, stored).values.rules).toStrictEqual(rules("b", "a"));
  });
});

test("an item whose name a template respells keeps what was kept aside", () => {
  const converter = twoVersions(
    { users: list(object({ name: string, quota: integer, password: string })) },
    { users: list(object({ name: string, quota: integer })) },
    { to: "users:\n{{- range .users }}\n- {name: {{ lower .name }}, quota: {{ .quota }} }\n{{- end }}" },
  );
  const stored = write(converter, { users: [{ name: "Amy", password: "s" }] }, OLD);
  const edited = edit(converter, stored, NEW, (spec) => (spec.users[0].quota = 1));
  expect(converter.read(edited, OLD).users).toStrictEqual([{ name: "Amy", password: "s", quota: 1 }]);
});

describe("items that only several fields tell apart", () => {
  const grantsOf = (role: string) => `{{- range .${role}s }}\n- {user: {{ . }}, role: ${role} }\n{{- end }}`;
  const usersWith = (role: string) =>
    `${role}s:\n{{- range .grants }}{{ if eq .role "${role}" }}\n- {{ .user }}{{ end }}{{ end }}`;
  const converter = twoVersions(
    { admins: list(string), readers: list(string) },
    { grants: list(object({ user: string, role: string, note: string })) },
    {
      to: `grants:\n${grantsOf("admin")}\n${grantsOf("reader")}`,
      from: `${usersWith("admin")}\n${usersWith("reader")}`,
    },
  );
  const grant = (text: string) => ({ user: text.split(" ")[0], role: text.split(" ")[1], note: text });

  test.each([
    ["in another order", ["bob reader", "amy admin", "bob admin", "amy reader"]],
    ["among hidden ones", ["bob reader", "zed owner", "amy admin", "amy reader"]],
  ])("keep their hidden fields %s", (_, texts) => {
    const grants = texts.map(grant);
    const edited = edit(converter, write(converter, { grants }, NEW), OLD, (spec) => spec.readers.pop());
    expect(edited.values.grants).toStrictEqual(grants.slice(0, -1));
  });
});

test("items that look the same keep their order when another moves past them", () => {
  const converter = twoVersions(
    { l: list(object({ host: string })) },
    { l: list(object({ host: string, n: integer })) },
  );
  const [first, second, other] = ["a", "a", "b"].map((host, n) => ({ host, n }));
  const stored = write(converter, { l: [first, second, other] }, NEW);
  const { values } = edit(converter, stored, OLD, (spec) => spec.l.unshift(spec.l.pop()));
  expect(values.l).toStrictEqual([other, first, second]);
});

test("replacing the one item that an old version shows keeps the others", () => {
  const converter = twoVersions(
    { disk: string },
    { disks: list(object({ name: string })) },
    { to: "disks: [{name: {{ .disk }} }]", from: "disk: {{ (first .disks).name }}" },
  );
  const stored = write(converter, { disks: [{ name: "a" }, { name: "b" }] }, NEW);
  expect(write(converter, { disk: "c" }, OLD, stored).values.disks).toStrictEqual([{ name: "c" }, { name: "b" }]);
});

describe("a list that is stored as a map", () => {
  const converter = twoVersions(
    { users: list(object({ login: string, quota: integer, password: string })) },
    { users: map(object({ quota: integer })) },
    {
      to: "users:\n{{- range .users }}\n  {{ .login }}: {quota: {{ .quota }} }\n{{- end }}",
      from: "users:\n{{- range $login, $_ := .users }}\n- {login: {{ $login }}, quota: {{ .quota }} }\n{{- end }}",
    },
  );
  const stored = write(converter, { users: [{ login: "zed", password: "s" }] }, OLD);

  test.each([
    [{ zoe: {} }, [{ login: "zoe" }]],
    [{ amy: {}, zed: { quota: 1 } }, [{ login: "amy" }, { login: "zed", quota: 1, password: "s" }]],
  ])("keeps things aside by the map's keys, so another writer may store %j", (users, expected) => {
    expect(converter.read({ ...stored, values: { ...stored.values, users } }, OLD).users).toStrictEqual(expected);
  });

  test("keeps the order of 10,000 items with long names", () => {
    const users = Array.from({ length: 10_000 }, (_, i) => ({ login: `a-service-account-${(i * 7919) % 10_000}` }));
    expect(converter.read(write(converter, { users }, OLD), OLD)).toStrictEqual({ users });
  });
});

describe("a map entry whose key a template respells", () => {
  const converter = twoVersions(
    { users: map(object({ quota: integer, password: string })) },
    { users: map(object({ quota: integer, role: string })) },
    { to: 'users:\n{{- range $name, $_ := .users }}\n  {{ lower $name | replace "_" "-" }}: {{ . }}\n{{- end }}' },
  );

  test("keeps what was kept aside", () => {
    const stored = write(converter, { users: { Amy_B: { password: "s" } } }, OLD);
    const edited = edit(converter, stored, NEW, (spec) => (spec.users["amy-b"].quota = 1));
    expect(converter.read(edited, OLD).users).toStrictEqual({ Amy_B: { password: "s", quota: 1 } });
  });

  test("keeps its stored key and its hidden fields", () => {
    const stored = write(converter, { users: { Amy_B: { role: "admin" } } }, NEW);
    const edited = edit(converter, stored, OLD, (spec) => (spec.users.Amy_B.quota = 1));
    expect(edited).toStrictEqual({ values: { users: { Amy_B: { role: "admin", quota: 1 } }, _version: NEW } });
  });
});
