import { expect, test } from "vitest";
import { convert } from "../../src/ui/engine/convert.js";
import { inspect } from "../../src/ui/engine/open.js";
import { release } from "../../src/ui/engine/release.js";
import { search } from "../../src/ui/engine/search.js";
import { SHOP } from "./shop.js";

const filesOf = (changes = {}) => new Map(Object.entries({ ...SHOP, ...changes }));
const withConversion = (text) => ({
  "api/v1alpha1.yaml": SHOP["api/v1alpha1.yaml"].replace(/ {2}conversion:[^]*?(?= {2}schema:)/, text),
});
const open = (text) => release({ files: filesOf(), step: { kind: "open", text } });

const RELEASE =
  "{ apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {}, spec: { values: { size: 3Gi } } }";
const listOf = (...items) => `apiVersion: v1\nkind: List\nmetadata: {}\nitems: [${items.join(", ")}]\n`;

test("a List of one release is that release, and one with no _version is told how it is read", () => {
  const { state } = open(listOf(RELEASE));
  expect(state.stored.values).toEqual({ size: "3Gi" });
  expect(state.notes).toEqual(["This release has no _version, so it is read as v1alpha1."]);
  const { output } = convert({ files: filesOf(), from: "v1alpha1", to: "v1", input: listOf(RELEASE) });
  expect(output.result).toContain("size: 3Gi");
});

test.each([
  [listOf(RELEASE, RELEASE), "this List has 2 items"],
  [listOf(), "this List has 0 items"],
  [`${RELEASE}\n---\n${RELEASE}\n`, "this has 2 manifests"],
  ["{ apiVersion: v1, kind: Secret, metadata: {}, data: {} }", "a Secret of v1 is neither"],
  [RELEASE.replace("{ size: 3Gi }", "[3Gi]"), "spec.values must be a map"],
])("what is not one application is refused, and not read as empty: %#", (input, message) => {
  const problems = [expect.objectContaining({ file: "input", message: expect.stringContaining(message) })];
  expect(open(input)).toEqual({ problems });
  expect(convert({ files: filesOf(), from: "v1alpha1", to: "v1", input }).problems).toEqual(problems);
});

test("a null that gives way to a default is marked", () => {
  const { problems } = convert({ files: filesOf(), from: "v1alpha1", to: "v1", input: "users: {}\nsize: null\n" });
  expect(problems).toMatchObject([
    { severity: "warning", line: 2, message: expect.stringContaining("keeps this null") },
  ]);
});

test("a version has a conversion's line only if it has a conversion", () => {
  const linesIn = (files) => inspect({ files }).info.versions.map(({ conversionLine }) => conversionLine);
  expect(linesIn(filesOf())).toEqual([7, undefined]);
  expect(linesIn(filesOf(withConversion("")))).toEqual([undefined, undefined]);
});

test("the search tries the samples, which hold what no generator would think of", () => {
  const sample = "api/samples/v1alpha1/rare.yaml";
  const conversion = `  conversion:
    rules: [{ move: users, key: name }]
    to: 'volume: { size: {{ ternary "lost" .size (eq (b64enc .size) "cmFyZQ==") | toJson }} }'
    from: "size: {{ toJson .volume.size }}"
`;
  const errorsIn = (files) => search({ files }).findings.filter(({ severity }) => severity === "error");
  expect(errorsIn(filesOf(withConversion(conversion)))).toEqual([]);
  expect(errorsIn(filesOf({ ...withConversion(conversion), [sample]: "size: rare\n" }))).toMatchObject([
    { file: sample, line: 1, example: { from: "v1alpha1", to: "v1", text: "size: rare\n" } },
  ]);
});
