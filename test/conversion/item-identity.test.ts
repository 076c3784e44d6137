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

test("items that differ only in what the writer alone sees keep their own", () => {
  const side = (hidden: string) => ({ logins: list(object({ host: string, [hidden]: string })) });
  const converter = twoVersions(side("label"), side("password"));
  const [admin, guest, added] = ["admin", "guest", "new"].map((label) => ({ host: "db", label }));
  const passwords = ["ADMIN", "GUEST"].map((password) => ({ host: "db", password }));
  const stored = write(converter, { logins: passwords }, NEW, write(converter, { logins: [admin, guest] }, OLD));
  const after = (logins, version: string) => {
    const next = write(converter, { logins }, version, stored);
    return converter.read(next, OLD).logins.map(({ label }, i) => `${label}=${next.values.logins[i].password}`);
  };
  expect(after([guest], OLD)).toStrictEqual(["guest=GUEST"]);
  expect(after([guest, admin], OLD)).toStrictEqual(["guest=GUEST", "admin=ADMIN"]);
  expect(after([added, admin, guest], OLD)).toStrictEqual(["new=undefined", "admin=ADMIN", "guest=GUEST"]);
  expect(after([passwords[1]], NEW)).toStrictEqual(["guest=GUEST"]);
  expect(after(passwords.toReversed(), NEW)).toStrictEqual(["guest=GUEST", "admin=ADMIN"]);
});

describe("items without a key", () => {
  const fields = { port: integer, name: string, host: string, tls: string, hosts: list(string) };
  const converter = twoVersions({ l: list(object(fields)) }, { l: list(object({ ...fields, secret: integer })) });
  const secretsAfter = (before, after) => {
    const stored = write(converter, { l: before.map((item, secret) => ({ ...item, secret })) }, NEW);
    return write(converter, { l: after }, OLD, stored).values.l.map(({ secret }) => secret ?? "none");
  };
  const [p1, p2, p3, p4] = [1, 2, 3, 4].map((port) => ({ port }));
  const tls = (item) => ({ ...item, tls: "on" });
  const grid = ["a", "b"].flatMap((host) => [p1, p2].map((port) => ({ host, ...port })));

  test.each([
    ["reversed and changed", [p1, p2, p3], [tls(p3), p2, tls(p1)], [2, 1, 0]],
    ["moved and changed", [p1, p2, p3], [p2, p3, tls(p1)], [1, 2, 0]],
    ["known by a list in them", [{ hosts: ["a"] }, { hosts: ["b"] }], [{ hosts: ["b", "c"] }], [1]],
    ["replaced by another name", [{ name: "amy" }, p1], [{ name: "eve" }, p1], ["none", 1]],
    ["all changed alike", grid, grid.map(tls), [0, 1, 2, 3]],
    ["equal, with a neighbour between", [p1, p2, p1], [p2, p1], [1, 2]],
  ])("keep their own when %s", (_, before, after, expected) => {
    expect(secretsAfter(before, after)).toStrictEqual(expected);
  });

  const open = [
    ["one of two equal ones goes", [p1, p1], [p1]],
    ["two become one that is neither", [p1, p2], [p3]],
    ["two become two others", [p1, p2], [p3, p4]],
    ["one is replaced by one with nothing in common", [{ host: "a", ...p1 }], [{ host: "b", ...p2 }]],
    [
      "one has the host of the first and the tls of the second",
      [
        { host: "a", tls: "x" },
        { host: "b", tls: "y" },
      ],
      [{ host: "a", tls: "y" }],
    ],
  ];

  test.each(open)("are not guessed at when %s", (_, before, after) => {
    const error = {
      field: "spec.l",
      reason: "FieldValueForbidden",
      message: expect.stringContaining("make the edit in v1"),
    };
    expect(() => secretsAfter(before, after)).toThrow(expect.objectContaining({ errors: [error] }));
  });

  test.each(open)("need not be told apart when %s, if they hide nothing", (_, before, after) => {
    const stored = write(converter, { l: [{ name: "other", secret: 1 }, ...before] }, NEW);
    expect(write(converter, { l: [{ name: "other" }, ...after] }, OLD, stored).values.l).toStrictEqual([
      { name: "other", secret: 1 },
      ...after,
    ]);
  });
});

describe.each([
  [
    "in a dict",
    `{{- $zones := dict }}
{{- range .disks }}
{{- $zone := get $zones .zone | default (dict "disks" list) }}
{{- $_ := set $zones .zone (set $zone "disks" (append $zone.disks (dict "name" .name))) }}
{{- end }}
zones: {{ toJson $zones }}`,
  ],
  [
    "at the first of each",
    `{{- $seen := dict }}
zones:
{{- range $disk := .disks }}{{ if not (hasKey $seen .zone) }}{{ $_ := set $seen .zone true }}
  {{ .zone }}:
    disks:
    {{- range $.disks }}{{ if eq .zone $disk.zone }}
    - name: {{ .name }}
    {{- end }}{{ end }}
{{- end }}{{ end }}`,
  ],
])("a template that groups items %s", (_, to) => {
  const converter = twoVersions(
    { disks: list(object({ name: string, zone: string })) },
    { zones: map(object({ region: string, disks: list(object({ name: string, key: string, kind: string })) })) },
    {
      to,
      from: "disks:\n{{- range $zone, $_ := .zones }}{{ range .disks }}{{ if not .kind }}\n- {name: {{ .name }}, zone: {{ $zone }} }{{ end }}{{ end }}{{ end }}",
    },
  );
  const [a, b, hidden] = [
    { name: "a", key: "A" },
    { name: "b", key: "B" },
    { name: "h", kind: "new" },
  ];
  const zonesAfter = (disks, change) =>
    edit(converter, write(converter, { zones: { x: { region: "r", disks } } }, NEW), OLD, change).values.zones;

  test("keeps a hidden item when the last visible one beside it goes", () => {
    expect(zonesAfter([a, hidden], (spec) => spec.disks.pop())).toStrictEqual({ x: { region: "r", disks: [hidden] } });
  });

  test("keeps the group when its first item goes", () => {
    expect(zonesAfter([a, b], (spec) => spec.disks.shift())).toStrictEqual({ x: { region: "r", disks: [b] } });
  });

  test("takes an item's hidden fields along to another group", () => {
    expect(zonesAfter([a, b], (spec) => (spec.disks[0].zone = "y"))).toStrictEqual({
      x: { region: "r", disks: [b] },
      y: { disks: [a] },
    });
  });
});

describe.each([
  ["a map", map(string), { move: "env", key: "name", value: "value" }],
  ["a list", list(string), { move: "env[]", to: "env[].value" }],
])("a hidden item outlives a write that leaves out %s, as a Go client does when it is empty", (_, env, rule) => {
  const converter = twoVersions(
    { env, size: string },
    { env: list(object({ name: string, value: string, secret: string })), size: string },
    { rules: [rule] },
  );
  const hidden = { name: "PASSWORD", secret: "db" };

  test.each([
    ["alone", [hidden]],
    ["beside a visible one", [{ name: "A", value: "1" }, hidden]],
  ])("%s", (_, items) => {
    const stored = write(converter, { size: "1" }, OLD, write(converter, { env: items }, NEW));
    expect(converter.read(stored, NEW)).toStrictEqual({ env: [hidden], size: "1" });
    expect(converter.read(stored, OLD)).toStrictEqual({ size: "1" });

    const again = edit(converter, stored, OLD, (spec) => (spec.size = "2"));
    expect(converter.read(again, NEW)).toStrictEqual({ env: [hidden], size: "2" });
    const emptied = edit(converter, again, NEW, (spec) => delete spec.env);
    expect(emptied).toStrictEqual({ values: { size: "2", _version: NEW } });
  });
});

test.each([
  [
    "c,a",
    [
      { host: "c", token: "C" },
      { host: "a", token: "A" },
    ],
  ],
  ["b,x", [{ host: "b", token: "B" }, { host: "x" }]],
  ["x,y", [{ host: "x" }, { host: "y" }]],
])("the parts of a string are their own keys, so a,b,c can become %s", (hosts, expected) => {
  const converter = twoVersions(
    { hosts: string },
    { hosts: list(object({ host: string, token: string })) },
    {
      rules: [
        { move: "hosts", separator: "," },
        { move: "hosts[]", to: "hosts[].host" },
      ],
    },
  );
  const stored = write(converter, { hosts: ["a", "b", "c"].map((host) => ({ host, token: host.toUpperCase() })) }, NEW);
  expect(write(converter, { hosts }, OLD, stored).values.hosts).toStrictEqual(expected);
});

test("a hidden item outlives a write that leaves out the object around its list", () => {
  const converter = twoVersions(
    { pod: object({ env: map(string) }) },
    { pod: object({ env: list(object({ name: string, value: string, secret: string })) }) },
    { rules: [{ move: "pod.env", key: "name", value: "value" }] },
  );
  const hidden = { name: "PASSWORD", secret: "db" };
  const stored = write(
    converter,
    {},
    OLD,
    write(converter, { pod: { env: [{ name: "A", value: "1" }, hidden] } }, NEW),
  );
  expect([converter.read(stored, OLD), converter.read(stored, NEW)]).toStrictEqual([{}, { pod: { env: [hidden] } }]);
});
