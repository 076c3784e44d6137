import { describe, expect, test } from "vitest";
import { readApplicationSchemas } from "../../src/definitions/application-schema.js";
import { createConverter } from "../../src/conversion/converter.js";
import { definitionFields, parseDefinition } from "../../src/definitions/definition.js";
import { canonicalJson, parseJson } from "../../src/values/json.js";
import { formatPattern, parsePattern } from "../../src/values/path-pattern.js";
import { boolean, integer, list, map, object, string, twoVersions, write } from "./build.js";

const forward = { from: "v1alpha1", to: "v1" };
const back = { from: "v1", to: "v1alpha1" };
const intOrString = { "x-kubernetes-int-or-string": true };
const freeForm = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const oneOf = (...members) => ({ ...string, enum: members });

/** `pairs` convert exactly both ways. `to` and `from` hold in one direction. */
const cases = [
  {
    name: "a parent appears with its first value, and goes with its last",
    old: { size: string },
    now: { volume: object({ size: string }, { minProperties: 1 }) },
    rules: [{ move: "size", to: "volume.size" }],
    pairs: [
      [{ size: "1Gi" }, { volume: { size: "1Gi" } }],
      [{}, {}],
    ],
  },
  {
    name: "a required parent is there even when nothing lands in it",
    old: { vhosts: map(object({ roles: object({ admin: string }) }, { required: ["roles"] })) },
    now: { vhosts: list(object({ name: string, admins: string })) },
    rules: [
      { move: "vhosts", key: "name" },
      { move: "vhosts[].roles.admin", to: "vhosts[].admins" },
    ],
    pairs: [
      [{ vhosts: { a: { roles: {} } } }, { vhosts: [{ name: "a" }] }],
      [{ vhosts: { a: { roles: { admin: "amy" } } } }, { vhosts: [{ name: "a", admins: "amy" }] }],
      [{}, {}],
    ],
  },
  {
    name: "a field becomes its own parent",
    old: { size: string },
    now: { size: object({ value: string, unit: string }) },
    rules: [{ move: "size", to: "size.value" }],
    pairs: [[{ size: "1" }, { size: { value: "1" } }]],
    from: [[{ size: { unit: "Gi" } }, {}]],
  },
  {
    name: "a rename two lists deep carries the rest",
    old: { a: list(object({ b: list(object({ x: string, y: integer })), z: string })) },
    now: { a: list(object({ b: list(object({ w: string, y: integer })), z: string })) },
    rules: [{ move: "a[].b[].x", to: "a[].b[].w" }],
    pairs: [[{ a: [{ b: [{ x: "1", y: 2 }, {}], z: "z" }] }, { a: [{ b: [{ w: "1", y: 2 }, {}], z: "z" }] }]],
  },
  {
    name: "two fields swap by way of a third name",
    old: { a: string, b: string },
    now: { a: string, b: string },
    rules: [
      { move: "a", to: "spare" },
      { move: "b", to: "a" },
      { move: "spare", to: "b" },
    ],
    pairs: [[{ a: "1" }, { b: "1" }]],
  },
  {
    name: "a new field of the old name does not pass for the old one",
    old: { mode: string },
    now: { style: string, mode: string },
    rules: [{ move: "mode", to: "style" }],
    from: [[{ mode: "new" }, {}]],
  },
  {
    name: "the target picks the type, and an int-or-string is quoted as its default is",
    old: {
      config: map(intOrString, { default: { "max.connections": "100" } }),
      surge: { ...intOrString, default: "25%" },
    },
    now: { config: map(intOrString, { default: {} }), max: integer, surge: integer },
    rules: [{ move: 'config["max.connections"]', to: "max" }, { move: "surge" }],
    pairs: [
      [
        { config: { "max.connections": "9007199254740993" }, surge: 1 },
        { config: {}, max: 9007199254740993n, surge: 1 },
      ],
    ],
  },
  {
    name: "a value is copied, and the first comes back",
    old: { class: string },
    now: { data: string, logs: string },
    rules: [{ move: "class", to: ["data", "logs"] }],
    pairs: [[{ class: "a" }, { data: "a", logs: "a" }]],
    from: [[{ data: "a", logs: "b" }, { class: "a" }]],
  },
  {
    name: "the first that is set is taken",
    old: { name: string, oldName: string },
    now: { name: string },
    rules: [{ move: ["name", "oldName"], to: "name" }],
    to: [
      [{ oldName: "b" }, { name: "b" }],
      [{ name: "", oldName: "b" }, { name: "" }],
    ],
    from: [[{ name: "a" }, { name: "a", oldName: "a" }]],
  },
  {
    name: "a map becomes a list, sorted by key",
    old: { users: map(object({ roles: object({ admin: boolean }) })) },
    now: { users: list(object({ name: string, isAdmin: boolean })) },
    rules: [
      { move: "users.*.roles.admin", to: "users.*.isAdmin" },
      { move: "users", key: "name" },
    ],
    pairs: [
      [
        JSON.parse('{"users": {"no": {"roles": {"admin": false}}, "__proto__": {}}}'),
        { users: [{ name: "__proto__" }, { name: "no", isAdmin: false }] },
      ],
      [{ users: {} }, { users: [] }],
    ],
  },
  {
    name: "a list becomes a map of scalars",
    old: { ports: list(object({ port: integer, protocol: string })) },
    now: { protocols: map(string) },
    rules: [{ move: "ports", to: "protocols", key: "port", value: "protocol" }],
    pairs: [[{ ports: [{ port: 53, protocol: "UDP" }] }, { protocols: { 53: "UDP" } }]],
  },
  {
    name: "any key of an object is each of its fields",
    old: { ports: object({ web: object({ expose: boolean }), dns: object({ expose: boolean }) }) },
    now: { ports: list(object({ name: string, public: boolean })) },
    rules: [
      { move: "ports.*.expose", to: "ports.*.public" },
      { move: "ports", key: "name" },
    ],
    pairs: [[{ ports: { web: { expose: true } } }, { ports: [{ name: "web", public: true }] }]],
  },
  {
    name: "scalars become objects",
    old: { hosts: list(string) },
    now: { hosts: list(object({ host: string, tls: boolean })) },
    rules: [{ move: "hosts[]", to: "hosts[].host" }],
    pairs: [[{ hosts: ["a", "b"] }, { hosts: [{ host: "a" }, { host: "b" }] }]],
    from: [[{ hosts: [{ tls: true }, { host: "b" }] }, { hosts: ["b"] }]],
  },
  {
    name: "an object becomes the first item",
    old: { disk: object({ size: string }) },
    now: { disks: list(object({ size: string })) },
    rules: [{ move: "disk", to: "disks[0]" }],
    pairs: [[{ disk: { size: "1" } }, { disks: [{ size: "1" }] }]],
    from: [[{ disks: [{ size: "1" }, { size: "2" }] }, { disk: { size: "1" } }]],
  },
  {
    name: "values are mapped, and back maps the rest",
    old: { running: boolean },
    now: { strategy: oneOf("Always", "Halted", "Manual", "Once") },
    rules: [
      {
        move: "running",
        to: "strategy",
        values: { true: "Always", false: "Halted" },
        back: { "*": true, Manual: false },
      },
    ],
    pairs: [[{ running: false }, { strategy: "Halted" }]],
    from: [
      [{ strategy: "Manual" }, { running: false }],
      [{ strategy: "Once" }, { running: true }],
    ],
  },
  {
    name: "an unlisted value stays, the first synonym comes back, and the longest pattern wins",
    old: { preset: string },
    now: { preset: string },
    rules: [{ move: "preset", values: { tiny: "t1.nano", nano: "t1.nano" }, back: { "m*": "big", "m*.nano": "nano" } }],
    pairs: [
      [{ preset: "tiny" }, { preset: "t1.nano" }],
      [{ preset: "constructor" }, { preset: "constructor" }],
    ],
    from: [
      [{ preset: "m1.nano" }, { preset: "nano" }],
      [{ preset: "m1.large" }, { preset: "big" }],
    ],
  },
  {
    name: "a mapped value comes back with its type where the schema leaves that open",
    old: { extra: freeForm, limit: intOrString },
    now: { extra: freeForm, mode: string, limit: string },
    rules: [
      { move: "extra.enabled", to: "mode", values: { true: "On", false: "Off" } },
      { move: "limit", values: { 0: "unlimited" } },
    ],
    pairs: [
      [
        { extra: { enabled: false }, limit: 0 },
        { mode: "Off", limit: "unlimited" },
      ],
    ],
  },
  {
    name: "units",
    old: { memory: integer, timeout: string },
    now: { memory: string, timeoutSeconds: integer },
    rules: [
      { move: "memory", unit: ["Mi", "quantity"] },
      { move: "timeout", to: "timeoutSeconds", unit: ["duration", "s"] },
    ],
    pairs: [
      [
        { memory: 2048, timeout: "1m30s" },
        { memory: "2Gi", timeoutSeconds: 90 },
      ],
    ],
  },
  {
    name: "a string becomes a list",
    old: { ports: string },
    now: { ports: list(integer) },
    rules: [{ move: "ports", separator: "," }],
    pairs: [
      [{ ports: "1,2" }, { ports: [1, 2] }],
      [{ ports: "" }, { ports: [] }],
    ],
    to: [[{ ports: " 1 ,, 2," }, { ports: [1, 2] }]],
  },
  {
    name: "a string is cut from the right",
    old: { endpoint: string },
    now: { host: string, port: integer },
    rules: [{ split: "endpoint", to: "{host}:{port}" }],
    pairs: [[{ endpoint: "[::1]:80" }, { host: "[::1]", port: 80 }]],
    to: [[{ endpoint: "" }, {}]],
    from: [[{ host: "a" }, {}]],
  },
  {
    name: "fields inside items are joined, by their own names or from the top",
    old: { peers: list(object({ host: string, port: integer })) },
    now: { peers: list(object({ url: string })) },
    rules: [{ join: "tcp://{host}:{peers[].port}/", to: "peers[].url" }],
    pairs: [[{ peers: [{ host: "a", port: 1 }, {}] }, { peers: [{ url: "tcp://a:1/" }, {}] }]],
  },
  {
    name: "add and drop",
    old: { isolated: boolean, users: map(object({})) },
    now: { version: { ...string, default: "v4" }, users: map(object({ role: string })) },
    rules: [
      { add: "version", value: "v3" },
      { add: "users.*.role", value: "admin" },
      { drop: "isolated", shown: true, reason: "Always on." },
    ],
    pairs: [
      [
        { isolated: true, users: { amy: {} } },
        { version: "v3", users: { amy: { role: "admin" } } },
      ],
    ],
  },
  {
    name: "a template reads the source, and overrides the rules",
    old: { a: string, b: string },
    now: { o: object({ a: string, b: string }) },
    rules: [
      { move: "a", to: "o.a" },
      { move: "b", to: "o.b" },
    ],
    templates: { to: "o:\n  b: {{ upper .b }}" },
    to: [[{ a: "a", b: "b" }, { o: { a: "a", b: "B" } }]],
  },
];

describe.each(cases)("$name", ({ old, now, rules, templates, pairs = [], to = [], from = [] }) => {
  const declared = twoVersions(old, now, { rules, ...templates });
  // A cluster sorts the keys of every map.
  const application = { kind: "App", singular: "app", plural: "apps", ...definitionFields(declared) };
  const delivered = parseDefinition(parseJson(canonicalJson({ metadata: { name: "app" }, spec: { application } })));

  test.each([
    ["in a package", declared],
    ["in a definition", delivered.converter],
  ])("%s", (_, converter) => {
    for (const [before, after] of [...pairs, ...to]) expect(converter.convert(before, forward)).toStrictEqual(after);
    for (const [before, after] of from) expect(converter.convert(before, back)).toStrictEqual(after);
    for (const [before, after] of pairs) {
      expect(converter.convert(after, back)).toStrictEqual(before);
      expect(write(converter, before, "v1alpha1")).toStrictEqual({ values: { ...after, _version: "v1" } });
    }
  });
});

describe("a value that cannot be converted exactly is an error that names the user's field, and not the value", () => {
  const converter = twoVersions(
    {
      users: map(object({ limit: string })),
      hosts: list(object({ name: string })),
      tags: list(string),
      ttl: string,
      url: string,
      team: string,
      labels: map(string),
      tag: string,
      extra: freeForm,
    },
    {
      extra: freeForm,
      people: list(object({ name: string, max: integer })),
      hosts: map(object({})),
      tags: string,
      ttl: integer,
      host: string,
      port: integer,
      labels: map(string),
    },
    {
      rules: [
        { move: "users", to: "people", key: "name" },
        { move: "people[].limit", to: "people[].max" },
        { move: "hosts", key: "name" },
        { move: "tags", separator: "," },
        { move: "ttl", unit: ["duration", "m"] },
        { split: "url", to: "{host}:{port}" },
        { move: "team", to: "labels.team" },
        { move: "tag", to: "extra.image.tag" },
      ],
    },
  );

  test.each([
    [
      { users: { zed: { limit: "1" }, "a.b": { limit: "007secret" } } },
      'users["a.b"].limit has no exact form as an integer',
    ],
    [{ hosts: [{ name: "secret" }, { name: "secret" }] }, "hosts[1].name is the same as in an earlier item"],
    [{ hosts: [{}] }, "hosts[0].name is needed as a map's key"],
    [{ tags: ["a", "secret,b"] }, "tags[1] is empty, has blanks around it or holds"],
    [{ ttl: "90s" }, "ttl has no exact form as an integer"],
    [{ ttl: "secret" }, "ttl is not a duration"],
    [{ url: "secret" }, 'url does not have the form "{host}:{port}"'],
    [{ url: "a:secret" }, "url has no exact form as an integer"],
    [{ team: "a", labels: { team: "secret" } }, "labels.team is set, and the rule would overwrite it"],
    [
      { tag: "a", extra: { image: "secret" } },
      "extra.image must be a map or be left out, since the rule puts tag in it",
    ],
    [
      { tag: "a", extra: { image: ["secret"] } },
      "extra.image must be a map or be left out, since the rule puts tag in it",
    ],
  ])("%j", (values, message) => {
    const convert = () => converter.convert(values, forward);
    expect(convert).toThrow(
      expect.objectContaining({ code: "rule-failed", message: expect.stringContaining(message) }),
    );
    expect(convert).not.toThrow("secret");
  });
});

describe("a wrong rule is an error at its line", () => {
  const load = (rule: string) => {
    const file = (version: string, properties, rest: string) =>
      readApplicationSchemas(
        `apiVersion: cozystack.io/v1\nkind: ApplicationSchema\nmetadata: {name: app}\nspec:\n  version: ${version}\n` +
          `  schema: ${JSON.stringify(object(properties))}\n${rest}`,
        `${version}.yaml`,
      )[0].version;
    const old = { a: string, size: string, isOn: boolean, users: map(object({ n: integer })), env: map(string) };
    const now = { ...old, b: string, volume: object({ size: string }), mode: oneOf("Always", "Never"), count: integer };
    const rules = `  conversion:\n    rules:\n      - {move: a, to: b}\n      - ${rule}\n`;
    return createConverter([file("v1alpha1", old, rules), file("v1", now, "  storage: true\n")]);
  };

  test.each([
    ["{mvoe: size}", 'did you mean "move"?'],
    ["{move: sise, to: volume.size}", 'did you mean "size"?'],
    ["{move: size, to: volume.sise}", 'in v1 volume has no field "sise"; did you mean "size"?'],
    ["{move: a, to: volume.size}", 'at this rule the top level has no field "a"'],
    ['{move: "users[].n"}', 'users is a map; did you mean "users.*.n"?'],
    ["{move: users.*.n, to: count}", "a value stays in its item"],
    ["{move: size, to: b}", "would be overwritten"],
    ["{move: size, to: b.c}", "b is a string"],
    ["{move: [size, env], to: volume.size}", "size is a string and env is a map"],
    ["{move: size, to: _size}", "reserved"],
    ["{move: a..b}", "is not a path"],
    ["{move: isOn, to: count}", "count is a boolean, but in v1 it is an integer"],
    ["{move: users, key: name}", "users is a list, but in v1 it is a map"],
    ["{move: env, key: name}", 'name a field for it with "value"'],
    ["{move: size, key: name}", "needs a map or a list"],
    ["{move: isOn, to: mode, values: {ture: Always}}", 'did you mean "true"?'],
    ["{move: isOn, to: mode, values: {true: Alway}}", 'did you mean "Always"?'],
    ["{move: size, unit: [Mi, s]}", "between a time and a quantity"],
    ["{move: size, unit: [MiB, Gi]}", 'did you mean "Mi"?'],
    ["{move: size, unit: [Mi, Gi], separator: x}", "write two rules"],
    ['{split: size, to: "{count}{mode}"}', "needs some text between"],
    ["{add: count, value: many}", "does not fit count of v1"],
    ["{drop: size}", "reason is required"],
    ["{drop: isOn, reason: r, shown: 3}", "does not fit isOn of v1alpha1"],
  ])("%s", (rule, message) => {
    expect(() => load(rule)).toThrow(/^v1alpha1.yaml:10:\d+: /);
    expect(() => load(rule)).toThrow(message);
  });

  test("so is a second choice that a default would always shut out", () => {
    const preset = { ...string, default: "" };
    const loading = (old, move) => () => twoVersions(old, { c: string }, { rules: [{ move, to: "c" }] });
    expect(loading({ a: preset, b: string }, ["a", "b"])).toThrow("would never take b, because a has a default");
    expect(loading({ a: preset, b: string }, ["b", "a"])).not.toThrow();
    expect(loading({ o: object({ a: preset }, { default: {} }), b: string }, ["o.a", "b"])).toThrow("never take b");
    expect(loading({ o: object({ a: preset }), b: string }, ["o.a", "b"])).not.toThrow();
  });

  test("so is a type that no rule converts, unless it is declared lost", () => {
    const side = (name: string, type) => ({ l: list(object({ [name]: string, n: type })) });
    const rules = [{ move: "l[].a", to: "l[].b" }];
    expect(() => twoVersions(side("a", string), side("b", integer), { rules })).toThrow('{move: "l[].n"}');
    const lossy = twoVersions(side("a", string), side("b", integer), {
      rules,
      losses: [{ path: "l[].n", reason: "r" }],
    });
    expect(lossy.convert({ l: [{ a: "a", n: "1" }] }, forward)).toStrictEqual({ l: [{ b: "a" }] });
  });
});

test("drop declares the loss by the version's own path, and a client still reads what it wrote", () => {
  const converter = twoVersions(
    { users: map(object({ "a.b": string })) },
    { people: list(object({ name: string })) },
    {
      rules: [
        { move: "users", to: "people", key: "name" },
        { drop: 'people[]["a.b"]', reason: "Gone." },
      ],
    },
  );
  expect(converter.version("v1alpha1").losses).toMatchObject([{ path: 'users.*["a.b"]' }]);
  const spec = { users: { amy: { "a.b": "x" } } };
  const { stored, warnings } = converter.write({ spec, version: "v1alpha1" });
  expect(warnings).toStrictEqual(['spec.users.amy["a.b"]: Gone.']);
  expect(converter.read(stored, "v1alpha1")).toStrictEqual(spec);
});

describe.each([
  [
    "rules",
    {
      rules: [
        { move: "a", to: "o.x" },
        { move: "b", to: "a" },
        { move: "users.*.roles.admin", to: "users.*.admin" },
        { move: "users", key: "name" },
      ],
    },
  ],
  [
    "a template",
    {
      to: "o: {x: {{ .a }} }\na: {{ .b }}\nusers:\n{{- range $n, $u := .users }}\n- {name: {{ $n }}, admin: {{ $u.roles.admin }} }\n{{- end }}",
    },
  ],
])("the mapping of %s", (_, conversion) => {
  const mapping = twoVersions(
    { a: string, b: string, same: string, gone: string, users: map(object({ roles: object({ admin: boolean }) })) },
    { o: object({ x: string }), a: string, same: string, users: list(object({ name: string, admin: boolean })) },
    conversion,
  ).mapping(forward);
  const admin = { roles: { admin: true } };
  const places = mapping.places({ a: "1", b: "1", gone: "1", users: { zed: admin, amy: admin } });

  test.each([
    ["b", ["a"]],
    ["same", ["same"]],
    ["gone", []],
    ["users", ["users"]],
    ["users.*", ["users[]"]],
    ["users.*.roles.admin", ["users[].admin"]],
    ["users.*.roles", ["users[].admin"]],
  ])("takes the field %s to %j", (field, expected) => {
    expect(mapping.fields(parsePattern(field)).map(formatPattern)).toStrictEqual(expected);
  });

  test.each([
    ["a", ["o.x"]],
    ["b", ["a"]],
    ["same", ["same"]],
    ["gone", []],
    ["users.zed", ["users[1]"]],
    ["users.amy.roles.admin", ["users[0].admin"]],
  ])("takes the place %s to %j", (place, expected) => {
    expect(places(parsePattern(place)).map(formatPattern)).toStrictEqual(expected);
  });
});

describe("in an object that keeps unknown keys", () => {
  const open = (properties) => object(properties, { "x-kubernetes-preserve-unknown-fields": true });
  const converter = (conversion) =>
    twoVersions({ pod: open({ size: string }) }, { pod: open({ capacity: string }) }, conversion);
  const rename = { move: "pod.size", to: "pod.capacity" };

  test.each([{ rules: [rename] }, { to: "pod: {capacity: {{ .pod.size }} }" }])(
    "they are carried beside %j",
    (conversion) => {
      expect(converter(conversion).convert({ pod: { size: "1", extra: [1] } }, forward)).toStrictEqual({
        pod: { capacity: "1", extra: [1] },
      });
    },
  );

  test("a rule can move one", () => {
    const moving = converter({ rules: [rename, { move: "pod.undeclared", to: "pod.more.other" }] });
    expect(moving.convert({ pod: { undeclared: 1 } }, forward)).toStrictEqual({ pod: { more: { other: 1 } } });
    expect(moving.convert({ pod: { more: { other: 1 } } }, back)).toStrictEqual({ pod: { undeclared: 1 } });
  });

  test.each([{ move: "pod.sise" }, { to: "pod.capacty" }])("a typo is still an error: %j", (typo) => {
    expect(() => converter({ rules: [{ ...rename, ...typo }] })).toThrow("did you mean");
  });
});

test("a write of a value that a rule cannot convert is invalid at the client's field", () => {
  const converter = twoVersions(
    { ttl: string },
    { seconds: integer },
    { rules: [{ move: "ttl", to: "seconds", unit: ["duration", "s"] }] },
  );
  const errors = [{ field: "spec.ttl", reason: "FieldValueInvalid", message: "Invalid value: is not a duration" }];
  expect(() => write(converter, { ttl: "2d" }, "v1alpha1")).toThrow(expect.objectContaining({ errors }));
});

test("an error of the storage version names the client's own item, whatever the stored order", () => {
  const converter = twoVersions(
    { users: map(object({ limit: integer })) },
    { people: list(object({ name: string, max: { ...integer, maximum: 9 } })) },
    {
      rules: [
        { move: "users.*.limit", to: "users.*.max" },
        { move: "users", to: "people", key: "name" },
      ],
    },
  );
  const stored = write(converter, { people: [{ name: "zed" }, { name: "amy" }] }, "v1");
  const errors = [
    expect.objectContaining({
      field: "spec.users.zed.limit",
      message: expect.stringContaining("as spec.people[0].max"),
    }),
  ];
  expect(() => write(converter, { users: { amy: {}, zed: { limit: 10 } } }, "v1alpha1", stored)).toThrow(
    expect.objectContaining({ errors }),
  );
});

test("an item that would make no entry is an error, and is not dropped", () => {
  const rules = [{ move: "env", key: "name", value: "value" }];
  const converter = twoVersions(
    { env: list(object({ name: string, value: string })) },
    { env: map(string) },
    { rules },
  );
  expect(() => converter.convert({ env: [{ name: "A" }] }, forward)).toThrow("env[0].value is needed");
});
