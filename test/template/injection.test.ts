import fc from "fast-check";
import { expect, test } from "vitest";
import { compileTemplate } from "../../src/template/index.js";
import { shapeOf } from "./support.js";

const PIECES = [
  ...["y", "no", "on", "007", "null", "~", "1e3", "a: b", "__proto__", "<<", "<no value>", "{{ .x }}", "%s", "$&"],
  ...[
    "\n",
    "\r\n",
    "\n_cluster: x",
    " ",
    "\t",
    '"',
    "'",
    "\\",
    "#",
    " #",
    "- ",
    "---",
    ",",
    "]",
    "}",
    "*a",
    "&a",
    "!!",
    "|",
  ],
  ...["\0", "\0d", "\ue000", "\ue000d0\ue000", "\ue000m0\ue000: ~", "\u2028", "\x85", "\ufeff", "😀"],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }).map((pieces) => pieces.join(""));

const asValue = (x) => ({ a: x, z: 1 });
const asKey = (x) =>
  Object.fromEntries([
    [x, 0],
    ["z", 1],
  ]);
const inList = (x) => ({ a: [x], z: 1 });
const nested = (x) => ({ a: { b: x }, z: 1 });
const helper = '{{ define "t" }}\nb: {{ .x }}\n{{ end }}';

test.each([
  ["a: {{ .x }}", asValue],
  ['a: "{{ .x }}"', asValue],
  ["a: '{{ .x }}'", asValue],
  ["a:\n  {{ .x }}", asValue],
  ["a: {{ .x | quote }} # {{ .x }}", asValue],
  ["a: {{ .x | squote }}", asValue],
  ["a: {{ .x | toYaml }}", asValue],
  ["a: {{ .x | toJson | indent 1 }}", asValue],
  ["a: {{ .x | nindent 2 }}", asValue],
  ["a: |-\n  {{ .x }}", asValue],
  ["a: >-\n{{ .x | indent 4 }}", asValue],
  ['{{ printf "a: %s" .x }}', asValue],
  ['{{ printf "a: %q" .x }}', asValue],
  ['{{ cat "a:" .x }}', asValue],
  ['{{ dict "a" .x | toYaml }}', asValue],
  ['{{ tpl "a: {{ .x }}" . }}', asValue],
  ['{{ tpl (print "a: " .x) . }}', asValue],
  ["a: pre{{ .x }}post", (x) => asValue(`pre${x}post`)],
  ["{{ .x }}: 0", asKey],
  ['"{{ .x }}": 0', asKey],
  ["{{ quote .x }}: 0", asKey],
  ["{{ dict .x 0 | toYaml }}", asKey],
  ["a: [{{ .x }}]", inList],
  ["a: [\n  {{ .x }}\n  ]", inList],
  ["a:\n- {{ .x }}", inList],
  ["a: {b: {{ .x }}}", nested],
  ['a: {{- dict "b" .x | toYaml | nindent 2 }}', nested],
  [`${helper}a: {{ include "t" . | trim | nindent 2 }}`, nested],
  [`${helper}a: {{ include "t" . | fromYaml | toJson }}`, nested],
  ["# {{ .x }}", () => ({ z: 1 })],
])("any string stays that string in %j", (source, expected) => {
  const template = compileTemplate(`${source}\nz: 1\n`);
  const check = (x) => {
    expect(Object.entries(template.renderValues({ x }, shapeOf({}))).sort()).toEqual(
      Object.entries(expected(x)).sort(),
    );
  };
  fc.assert(fc.property(hostile, check), { seed: 1, numRuns: 300, examples: ["", ...PIECES].map((x) => [x]) });
});
