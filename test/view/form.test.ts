import { describe, expect, test } from "vitest";
import { ValueGenerator } from "../../src/authoring/check/generate/generator.js";
import { hintsFor } from "../../src/authoring/check/generate/hints.js";
import { Random } from "../../src/authoring/check/generate/random.js";
import { compileStructuralSchema } from "../../src/schema/index.js";
import { differences } from "../../src/values/differences.js";
import { stringifyJson } from "../../src/values/json.js";
import { parseValues } from "../../src/values/yaml/index.js";
import { createForm } from "../../src/view.js";
import { EVERY_SHAPE, EVERY_SHAPE_VIEW } from "./every-shape.js";

const schema = parseValues(EVERY_SHAPE);
const view = parseValues(EVERY_SHAPE_VIEW);

/** Opens a form, edits its data as RJSF would, and gives the result. */
function edited(specText, edit = () => {}, options = {}) {
  const form = createForm({ schema, view, spec: parseValues(specText), ...options });
  const data = structuredClone(form.initialData);
  edit(data);
  return { form, data, ...form.evaluate(data) };
}

describe("opening and saving changes nothing", () => {
  test.each([
    ["an empty spec", "{}"],
    ["empty objects and lists", "{resources: {}, users: [], ports: {}, config: {}}"],
    ["nulls", "{replicas: null, resources: null, users: null, ports: {a: null}}"],
    ["values of the wrong type", "{replicas: '3', resources: 5, users: {a: b}, name: [1], size: true}"],
    ["digits in a string", "{size: '10', name: '007'}"],
    ["keys that the schema lacks", "{_version: v1, resources: {gpu: 1}}"],
    ["two members of a union", "{source: {image: a, disk: {name: b}}}"],
    ["an empty string and an empty key", "{name: '', ports: {'': 1}}"],
  ])("%s", (_, text) => {
    expect(stringifyJson(edited(text).spec)).toBe(stringifyJson(parseValues(text)));
  });

  test("generated values, in which one edit also changes one path", () => {
    const compiled = compileStructuralSchema(schema, { dialect: "helm" });
    const generator = new ValueGenerator(compiled, hintsFor([], compiled.root, compiled.root), new Random(7));
    for (let count = 0; count < 150; count++) {
      const spec = generator.next();
      const form = createForm({ schema, view, spec });
      const opened = form.evaluate(form.initialData);
      expect(opened.errors).toEqual([]);
      expect(stringifyJson(opened.spec)).toBe(stringifyJson(spec));
      const changed = form.evaluate({ ...form.initialData, replicas: "4242" });
      expect(differences(spec, changed.spec)).toEqual([["replicas"]]);
    }
  });
});

test.each([
  ["an integer keeps all 64 bits", "{}", (d) => (d.quota = "9223372036854775807"), { quota: 9223372036854775807n }],
  ["int-or-string takes a number", "{}", (d) => (d.size = "5"), { size: 5 }],
  ["int-or-string takes a string", "{size: 5}", (d) => (d.size = "5Gi"), { size: "5Gi" }],
  ["a string stays a string", "{}", (d) => (d.name = "007"), { name: "007" }],
  ["false is a value", "{}", (d) => (d.external = "false"), { external: false }],
  ["an enum keeps its type", "{}", (d) => (d.tier = "2"), { tier: 2 }],
  ["an emptied input unsets its field", "{replicas: 3}", (d) => (d.replicas = undefined), {}],
  ["typing and deleting leaves no object", "{}", (d) => (d.resources = { cpu: undefined }), {}],
  ["the last field takes its object along", "{resources: {cpu: 1}}", (d) => delete d.resources.cpu, {}],
  ["adding and removing a row leaves no list", "{}", (d) => (d.users = []), {}],
  ["no rows in place of a default's is a value", "{}", (d) => (d.zones = []), { zones: [] }],
  ["a renamed key keeps its value", "{ports: {a: 1}}", (d) => (d.ports[0].key = "b.c"), { ports: { "b.c": 1 } }],
  ["free-form values are YAML", "{}", (d) => (d.config = "a: [1, no]"), { config: { a: [1, false] } }],
  ["a key with a dot is one key", "{}", (d) => (d["~61-2e-62"] = "x"), { "a.b": "x" }],
  [
    "choosing another member of a union drops the first",
    "{source: {image: a}}",
    (d) => (d.source["~choice"] = "disk"),
    { source: { disk: {} } },
  ],
  [
    "a member that was tried and left is not written",
    "{source: {image: a}}",
    (d) => (d.source.disk = { name: "b" }),
    { source: { image: "a" } },
  ],
  [
    "a row takes what the form cannot show along when it moves",
    "{users: [{name: a, extra: 1}, {name: b, extra: 2}, {name: c, replication: null}]}",
    (d) => (d.users = [d.users[2], d.users[1]]),
    {
      users: [
        { name: "c", replication: null },
        { name: "b", extra: 2 },
      ],
    },
  ],
])("%s", (_, text, edit, expected) => {
  expect(edited(text, edit).spec).toEqual(expected);
});

test("__proto__ is a key like any other", () => {
  const { spec } = edited("{}", (data) => (data.ports = [{ key: "__proto__", value: "1" }]));
  expect(stringifyJson(spec)).toBe('{"ports":{"__proto__":1}}');
});

test("RJSF's schema has no default and no number in it", () => {
  expect(JSON.stringify(edited("{}").props.schema)).not.toMatch(/"default"|"integer"|"number"|"required"/);
});

test("a default is a placeholder, but a password's is masked", () => {
  const { uiSchema } = edited("{}").props;
  expect(uiSchema.replicas["ui:placeholder"]).toBe("2 (default)");
  expect(uiSchema.token["ui:placeholder"]).not.toContain("changeme");
});

test.each([
  ["a number that is none", (d) => (d.replicas = "many"), "spec/replicas", "must be of type integer"],
  ["a missing field of a row", (d) => (d.users = [{}]), "spec/users/0/value/name", "Required value"],
  [
    "a map's value",
    (d) => (d.ports = [{ key: "a.b", value: "0" }]),
    "spec/ports/0/value",
    "greater than or equal to 1",
  ],
  ["a row with no key", (d) => (d.ports = [{}]), "spec/ports/0/key", "give this entry a name"],
  ["a key twice", (d) => (d.ports = [1, 2].map(() => ({ key: "a", value: "1" }))), "spec/ports/1/key", "taken"],
  ["broken YAML", (d) => (d.config = "a: ["), "spec/config", "line 1"],
])("%s is an error at its field", (_, edit, id, message) => {
  const { errors, props, data } = edited("{}", edit);
  expect(errors).toEqual([{ id, message: expect.stringContaining(message) }]);
  const { errorSchema } = props.validator.validateFormData(data);
  const node = id
    .split("/")
    .slice(1)
    .reduce((parent, step) => parent[step], errorSchema);
  expect(node.__errors).toEqual([errors[0].message]);
});

test("the rules for updates apply only to a stored spec", () => {
  const edit = (data) => (data.storageClass = "b");
  expect(edited("{storageClass: a}", edit).errors).toEqual([]);
  expect(edited("{storageClass: a}", edit, { stored: { storageClass: "a" } }).errors).toEqual([
    { id: "spec/storageClass", message: expect.stringContaining("is immutable") },
  ]);
});

test("the causes of a refusal go to their fields", () => {
  const { form, data } = edited("{users: [{name: a}]}");
  const { errors } = form.evaluate(data, { serverErrors: [{ field: "spec.users[0].name", message: "is taken" }] });
  expect(errors).toEqual([{ id: "spec/users/0/value/name", message: "is taken" }]);
});

describe("a hidden field", () => {
  const widgetOf = ({ props }, name) => props.uiSchema[name]["ui:widget"];

  test("follows its showIf, which sees the defaults", () => {
    expect(widgetOf(edited("{}"), "host")).toBe("hidden");
    expect(widgetOf(edited("{external: true}"), "host")).toBeUndefined();
  });

  test("is shown when its showIf fails, or when it has an error", () => {
    expect(widgetOf(edited("{external: maybe}"), "host")).toBeUndefined();
    expect(widgetOf(edited("{host: 5}"), "host")).toBeUndefined();
  });

  test("keeps its value, says so, and can be shown or cleared", () => {
    const { form, data, spec, hiddenValues } = edited("{host: a.example}");
    expect(spec).toEqual({ host: "a.example" });
    expect(hiddenValues).toEqual([{ id: "spec/host", field: "host", title: "Host", canClear: true }]);
    expect(widgetOf(form.evaluate(data, { revealed: ["spec/host"] }), "host")).toBeUndefined();
    expect(form.evaluate(form.clear(data, "spec/host")).spec).toEqual({});
  });

  test("is hidden by a variant, in silence while it has its default", () => {
    const text = "{storageClass: '', users: [{name: a, replication: true}]}";
    const result = edited(text, undefined, { variant: "tenant" });
    expect(result.hiddenValues.map(({ field }) => field)).toEqual(["users[0].replication"]);
    expect(widgetOf(result, "storageClass")).toBe("hidden");
    expect(result.props.uiSchema.quota["ui:readonly"]).toBe(true);
  });

  test("is hidden with its group", () => {
    expect(edited("{replicas: 0, zones: [x]}").hiddenValues.map(({ field }) => field)).toEqual(["zones"]);
  });
});

test("groups order the fields, and the rest come last", () => {
  const { groups } = edited("{}").props.uiSchema["ui:options"];
  expect(groups.map(({ title }) => title)).toEqual(["General", "Accounts", "Placement", "Other"]);
  expect(groups[0].fields.slice(0, 2)).toEqual(["size", "replicas"]);
});

test("items have titles, and suggestions come from the spec", () => {
  const { uiSchema } = edited("{users: [{name: amy}, {}], admins: [x]}").props;
  expect([0, 1].map((index) => uiSchema.users.items(undefined, index)["ui:title"])).toEqual(["amy", "#2"]);
  expect(uiSchema.admins.items(undefined, 0).value["ui:options"].suggestions).toEqual(["amy"]);
});

test("no view makes a title show a password", () => {
  const leaky = { ...view, fields: { ...view.fields, users: { itemTitle: "self.password" } } };
  const { props } = edited("{users: [{name: a, password: hunter2}]}", undefined, { view: leaky });
  expect(JSON.stringify(props.uiSchema)).not.toContain("hunter2");
});

test("an error does not quote a password", () => {
  const strict = { type: "object", properties: { pin: { type: "string", pattern: "^\\d+$" } } };
  const masking = { version: "v1", fields: { pin: { widget: "password" } } };
  const { errors } = edited(`{pin: 'hun"ter2'}`, undefined, { schema: strict, view: masking });
  expect(errors).toEqual([{ id: "spec/pin", message: expect.stringMatching(/^Invalid value: "•+": spec.pin/) }]);
});

test("a widget that is not RJSF's own is used once it is registered", () => {
  expect(edited("{}").props.uiSchema.size).not.toHaveProperty("ui:widget");
  expect(edited("{}", undefined, { widgets: ["quantity"] }).props.uiSchema.size["ui:widget"]).toBe("quantity");
});

test("an unknown variant, and a view that cannot be read, are refused", () => {
  expect(() => createForm({ schema, view, variant: "tenent" })).toThrow('did you mean "tenant"?');
  expect(() => createForm({ schema, view: { version: "v1", fields: [] } })).toThrow("spec.fields");
});

test("RJSF as it ships draws the form, and reports no change of its own", async () => {
  // The package's index also loads a validator that only its own tests use.
  const { default: Form } = await import("@rjsf/core/lib/components/Form.js");
  const { createElement } = await import("react");
  const { renderToString } = await import("react-dom/server");
  const { props } = edited("{quota: 9007199254740993, users: [{name: amy, password: x}], replicas: many}");
  const changes = [];
  const html = renderToString(createElement(Form, { ...props, onChange: (event) => changes.push(event.formData) }));
  expect(changes).toEqual([]);
  expect(html).toContain('value="9007199254740993"');
  expect(html).toMatch(/<input id="spec\/users\/0\/value\/password"[^>]* type="password"/);
});
