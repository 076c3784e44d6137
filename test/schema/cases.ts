// Model-written cases. validate.test.ts holds our validator to them, and cluster.test.ts a real kube-apiserver.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseValues } from "../../src/values/yaml/index.js";
import { repository } from "../support/files.js";

interface Case {
  rule: string;
  value: unknown;
  old?: unknown;
  /** As `brief` writes them, with `$` for the field that holds the value. */
  errors?: string[];
  /** What the value becomes, if it does not stay as it is. */
  result?: unknown;
}

export const text = { type: "string" };
export const integer = { type: "integer" };
export const object = (properties, more = {}) => ({ type: "object", properties, ...more });
export const list = (items, more = {}) => ({ type: "array", items, ...more });
export const map = (additionalProperties) => ({ type: "object", additionalProperties });
export const union = (members, more = {}) => object(members, { "x-cozystack-union": true, ...more });
export const keyed = (key) => object({ [key]: text }, { required: [key], "x-cozystack-union-key": key });
export const open = { "x-kubernetes-preserve-unknown-fields": true };
export const mapList = (items, ...keys) =>
  list(items, { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys });
export const resource = { type: "object", "x-kubernetes-embedded-resource": true, ...open };

export const hypervisor = parseValues(readFileSync(join(repository, "examples/hypervisor/api/v1.yaml"), "utf8")).spec
  .schema;

const uuid = "7c9e6679-7425-40de-944b-e07fc1f90ae7";
const trait = { name: "HW_CPU_X86_AVX2" };
const aggregate = { name: "fast", uuid };
const lists = { customTraits: [], aggregates: [] };
const group = (rule, entry, ...errors) => ({ rule, value: { ...lists, groups: [{ trait }, entry] }, errors });
const thing = { apiVersion: "v1", kind: "Thing" };
const NOT_CHECKED = "<nil> Invalid";

function format(name: string, good: string[], bad: string[]) {
  const cases = [
    { rule: "accepts", value: good },
    ...bad.map((one) => ({ rule: `refuses ${JSON.stringify(one)}`, value: [one], errors: ["$[0] TypeInvalid"] })),
  ];
  return { name: `format ${name}`, schema: list({ type: "string", format: name }), cases };
}

export const suites: { name: string; schema: object; cases: Case[] }[] = [
  {
    name: "hypervisor",
    schema: hypervisor.properties.spec,
    cases: [
      { rule: "needs no groups", value: {}, result: lists },
      { rule: "keeps the older lists", value: { customTraits: ["A", "A"], aggregates: ["b"], groups: [] } },
      group("takes an aggregate", { aggregate }),
      group("takes a trait twice", { trait }),
      group("keeps metadata", { aggregate: { ...aggregate, metadata: { "a/b": "", ssd: "true", n: "010" } } }),
      group("refuses no member", {}, "$.groups[1] Invalid"),
      group("refuses two members", { trait, aggregate }, "$.groups[1] Invalid"),
      group("does not count a null", { trait: null }, "$.groups[1] Invalid"),
      group("does not count an unknown member", { zone: trait }, "$.groups[1] Invalid"),
      group("refuses an empty trait name", { trait: { name: "" } }, "$.groups[1].trait.name Invalid"),
      group("needs a trait name", { trait: {} }, NOT_CHECKED, "$.groups[1].trait.name Required"),
      group("refuses an empty aggregate name", { aggregate: { uuid, name: "" } }, "$.groups[1].aggregate.name Invalid"),
      group("needs a UUID", { aggregate: { name: "a" } }, NOT_CHECKED, "$.groups[1].aggregate.uuid Required"),
      group(
        "needs the dashes of a UUID",
        { aggregate: { name: "a", uuid: uuid.replaceAll("-", "") } },
        "$.groups[1].aggregate.uuid Invalid",
      ),
      {
        rule: "forgives groups left alone",
        old: { groups: [{}] },
        value: { ...lists, aggregates: ["a"], groups: [{}] },
      },
      { ...group("judges changed groups", {}, "$.groups[1] Invalid"), old: { groups: [{}] } },
    ],
  },
  {
    name: "a union of many, in an unbounded list",
    schema: list(union(Object.fromEntries([..."abcdefghijklmnopqrst", "u v"].map((name) => [name, integer])))),
    cases: [
      { rule: "takes any one", value: [{ a: 0 }, { t: 1 }, { "u v": 2 }] },
      { rule: "refuses none and two", value: [{}, { a: 1, t: 1 }], errors: ["$[0] Invalid", "$[1] Invalid"] },
      { rule: "counts after pruning", value: [{ a: 1, b: null, other: 1 }], result: [{ a: 1 }] },
    ],
  },
  {
    name: "a union of names that CEL escapes, in a map",
    schema: map(list(union({ if: text, "a-b": text, "c.d/e": text, f__g: text }))),
    cases: [
      { rule: "takes each", value: { k: [{ if: "" }, { "a-b": "" }, { "c.d/e": "" }, { f__g: "" }] } },
      { rule: "refuses two", value: { k: [{ if: "", f__g: "" }] }, errors: ["$[k][0] Invalid"] },
    ],
  },
  {
    name: "64-bit integers",
    schema: list({ type: "integer", format: "int32", maximum: 2n ** 53n + 4n, multipleOf: 3 }),
    cases: [
      { rule: "stay exact, whatever the format", value: [2n ** 53n + 1n] },
      { rule: "are divided exactly", value: [2n ** 53n + 2n], errors: ["$[0] Invalid"] },
      { rule: "are compared exactly", value: [2n ** 53n + 7n], errors: ["$[0] Invalid"] },
    ],
  },
  {
    name: "integers",
    schema: integer,
    cases: [{ rule: "end at 64 bits", value: 1e19, errors: ["$ TypeInvalid"] }],
  },
  {
    name: "a fractional bound",
    schema: { type: "number", minimum: 0.5 },
    cases: [
      { rule: "is cut for an integer", value: 0 },
      { rule: "is whole for a fraction", value: 1.5e-7, errors: ["$ Invalid"] },
    ],
  },
  {
    name: "an enum",
    schema: { type: "number", nullable: true, enum: [2] },
    cases: [
      { rule: "cuts a fraction to meet an integer", value: 2.5 },
      { rule: "holds for a null too", value: null, errors: ["$ NotSupported"] },
    ],
  },
  {
    name: "an open list",
    schema: list(object({ known: object({}) }), open),
    cases: [{ rule: "opens its items only", value: [{ a: 1, known: { b: 1 } }], result: [{ a: 1, known: {} }] }],
  },
  {
    name: "a closed map",
    schema: map(false),
    cases: [{ rule: "refuses keys", value: { a: 1 }, errors: ["$ Invalid"] }],
  },
  {
    name: "allOf",
    schema: object({ a: text }, { allOf: [{ required: ["a"] }, { properties: { a: { minLength: 2 } } }] }),
    cases: [
      { rule: "needs every branch", value: { a: "x" }, errors: ["<nil> Invalid", "$.a Invalid"] },
      { rule: "is forgiven as a whole", old: { a: "x" }, value: { a: "x" } },
    ],
  },
  {
    name: "anyOf",
    schema: object({ a: text, b: text }, { anyOf: [{ required: ["b"] }, { properties: { a: { maxLength: 1 } } }] }),
    cases: [
      { rule: "shows the branch that got furthest", value: { a: "xy" }, errors: ["<nil> Invalid", "$.a TooLong"] },
    ],
  },
  {
    name: "a map of sets",
    schema: map(list(text, { "x-kubernetes-list-type": "set" })),
    cases: [{ rule: "names the key in brackets", value: { k: ["a", "a"] }, errors: ["$[k][1] Duplicate"] }],
  },
  {
    name: "a map list",
    schema: {
      ...mapList(object({ a: text, b: { ...integer, default: 1 } }, { required: ["a"] }), "a", "b"),
      maxItems: 1,
    },
    cases: [
      {
        rule: "defaults its keys first",
        value: [{ a: "x" }, { a: "x", b: 1 }],
        errors: ["$ TooMany", "$[1] Duplicate"],
      },
      {
        rule: "cannot match an item by a key that is no scalar",
        old: [{ a: {} }],
        value: [{ a: {} }],
        errors: ["$[0].a TypeInvalid"],
      },
      {
        rule: "is unchanged in another order",
        old: [{ a: "x" }, { a: "y" }],
        value: [
          { a: "y", b: 1 },
          { a: "x", b: 1 },
        ],
      },
    ],
  },
  {
    name: "ratcheting",
    schema: object({
      atomic: list({ ...text, maxLength: 1 }),
      free: object({}, { ...open, required: ["a"] }),
      n: integer,
    }),
    cases: [
      { rule: "forgives an atomic list left alone", old: { atomic: ["xy"] }, value: { atomic: ["xy"], n: 1 } },
      {
        rule: "judges all of a changed atomic list",
        old: { atomic: ["xy"] },
        value: { atomic: ["xy", "z"] },
        errors: ["$.atomic[0] TooLong"],
      },
      {
        rule: "takes undescribed keys for a change",
        old: { free: { b: 1 } },
        value: { free: { b: 1 }, n: 1 },
        errors: ["$.free.a Required"],
      },
    ],
  },
  {
    name: "an embedded resource",
    schema: resource,
    cases: [
      {
        rule: "loses empty and unknown metadata",
        value: { ...thing, metadata: { name: "", labels: { a: null }, finalizers: [], other: 1 } },
        result: { ...thing, metadata: { labels: { a: "" } } },
      },
      { rule: "needs a kind", value: { apiVersion: "v1", kind: "" }, errors: ["$.kind Invalid"] },
      {
        rule: "has valid metadata",
        value: { ...thing, metadata: { name: "a/b", generation: -1, managedFields: [{ manager: "a" }] } },
        errors: [
          "$.metadata.generation Invalid",
          "$.metadata.managedFields[0].operation Invalid",
          "$.metadata.name Invalid",
        ],
      },
    ],
  },
  format("date", ["2024-02-29", "0000-01-31"], ["2023-02-29", "2024-2-1", "2024-13-01"]),
  format(
    "date-time",
    ["2024-02-29T23:59:59Z", "2020-01-01t10:00:00,5+99:00"],
    ["2020-01-01", "2020-01-01T24:00:00Z", "2020-01-01T10:00:60Z", "2020-01-01T10:00:00"],
  ),
  format("duration", ["1h30m", "0", "-1.5s", "5μs", "3 days", "P1D"], ["", "1", "1y", "9223372036854775877ns"]),
  format(
    "email",
    ['"a b"@c', "a@b (c)", "g: a@b;", "a@[1.2.3.4]", '"A" (x) <a@b>', "é@ü"],
    ["a..b@c", "a@b, c@d", "a@[x]", "A <a@b", "=?x?q?a?= <a@b>"],
  ),
  format("hostname", ["a-b", "a1.b-c.de"], ["my-host", "1.2.3.4", "a.b"]),
  format("ipv6", ["::", "1:2:3:4:5:6:7::", "1:2:3:4:5:6:1.2.3.4"], ["1::2::3", "00001::", "::01.2.3.4"]),
  format(
    "uri",
    ["*", "a:b", "http://u:p@[fe80::1%25en0]:80/%20?%"],
    ["http://[a]/", "http://a:b", "/%zz", "http://%41"],
  ),
  format("isbn", ["0-8044-2957-X", "978 0321751041"], ["0321751044", "9780321751042"]),
  format("isbn10", ["0321751043"], ["9780321751041"]),
  format("isbn13", ["9780321751041"], ["0321751043"]),
  format("creditcard", ["4111 1111 1111 1111", "378282246310005"], ["4111111111111112", "0000000000000000"]),
  format("ssn", ["111-22-3333"], ["111223333"]),
  format("rgbcolor", ["rgb(0, 255,10)"], ["rgb(0,256,0)", "rgb(01,0,0)", "rgb(0,0)"]),
  format("uuid3", ["123e4567-e89b-32d3-c456-426614174000"], [uuid]),
  format("uuid5", ["123e4567-e89b-52d3-9456-426614174000"], ["123e4567-e89b-52d3-c456-426614174000"]),
  format("k8s-short-name", ["Not Checked"], []),
];
