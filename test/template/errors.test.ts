import fc from "fast-check";
import { expect, test } from "vitest";
import { FUNCTIONS, REFUSED_FUNCTIONS } from "../../src/template/functions/library.js";
import { compileTemplate } from "../../src/template/index.js";
import { CozyschemaError, redactedMessage } from "../../src/errors/errors.js";
import { convert, failureOf, shapeOf } from "./support.js";

const locate = (line, column) => ({ file: "api/v1.yaml", line: line + 10, column: column + 6 });

test.each([
  ["a: 1\nb: {{ toYml . }}", "template-syntax", '12:13: function "toYml" is not defined; did you mean "toYaml"?'],
  ["{{ if .a }}\nb: 1", "template-syntax", "11:10: if has no {{ end }}"],
  ["a: {{ .work-mem }}", "template-syntax", '11:18: unexpected "-" in an action; read such a key with index'],
  ["a: 1\nb: {{ .n | upper }}", "template-failed", "12:18: upper: expected a string, got int64"],
  ['{{ define "t" }}\n{{ fail "too few" }}{{ end }}{{ include "t" . }}', "template-failed", "12:10: fail: too few"],
  ['a: 1\nb: {{ tpl "{{ .n.x }}" . }}', "template-failed", "12:13: cannot read the field .x of int64"],
  ["{{ range 3 }}\nk{{ . }}: {{ $.n }}{{ end }}\nb: c: d", "template-failed", "13:11: the output is not valid YAML"],
  ["a: 1\n{{ .missing }}: 2", "template-failed", "12:10: the key of this entry is missing"],
  ["a: 1\n---\nb: 2", "template-failed", "13:7: the output is not valid YAML: it has more than one document"],
  ["- {{ .n }}", "template-failed", "11:7: the output must be a map"],
])("%j fails at its place in the file", (source, code, message) => {
  const error = failureOf(() => compileTemplate(source, { locate }).renderValues({ n: 1 }, shapeOf({})));
  expect(error.code).toBe(code);
  expect(error.message).toContain(`api/v1.yaml:${message}`);
});

test.each(Object.values(REFUSED_FUNCTIONS).flat())("%s is refused before anything runs", (name) => {
  const error = failureOf(() => compileTemplate(`{{ if false }}{{ ${name} }}{{ end }}`));
  expect(error.message).toContain(`function "${name}" is not allowed`);
});

/** Runs a template in both modes, and gives the messages of its failures. Any other exception is a bug. */
function messagesOf(source, data) {
  return [() => compileTemplate(source).renderText(data), () => convert(source, data)].map((run) => {
    try {
      run();
      return "";
    } catch (error) {
      if (!(error instanceof CozyschemaError) || error.code === "limit-exceeded") throw error;
      return error.message;
    }
  });
}

const OPERANDS = [".secret", ".list", ".map", ".missing", ".nul", "2", "-1", "1.5", "true", '"a"', "(toYaml .map)"];
const secrets = { secret: "hunter2{{ hunter2", list: ["hunter2", 1], map: { k: "hunter2" }, nul: null };
const checked = [...FUNCTIONS].filter(([name]) => !["fail", "required", "derivePassword"].includes(name));

test.each(checked)("%s gives a result or an error that holds no value", (name, { parameters, rest }) => {
  const length = { minLength: parameters.length, maxLength: parameters.length + (rest ? 3 : 0) };
  const property = fc.property(fc.array(fc.constantFrom(...OPERANDS), length), (operands) => {
    // `set` can make a map hold itself, which is a matter of limits.
    fc.pre(name !== "set" || operands[2] !== ".map");
    expect(messagesOf(`a: {{ ${name} ${operands.join(" ")} | toJson }}`, secrets)[1]).not.toContain("hunter2");
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test.each(checked.filter(([, { parameters }]) => parameters.length === 1))("%s takes a missing value", (name) => {
  expect(messagesOf(`a: {{ ${name} .missing.x }}`, {})[1]).toBe(
    name === "call" ? "1:7: call: a missing value is not a function" : "",
  );
});

const TOKENS = [
  ...["{{", "}}", "{{- ", " -}}", "{{ end }}", "{{ else }}", "{{/*", "*/}}", " ", "\n", "(", ")", "|", ":=", "=", ","],
  ...[
    "if ",
    "range ",
    "with ",
    "else ",
    'define "t"',
    'template "t" ',
    "block ",
    "break",
    "$",
    "$x",
    ".",
    ".list",
    "nil",
  ],
  ...['"', "'", "`", "\\", "1", "0x", "1e", "-", "i", "len ", "é", "\0", "\ud800"],
];
const YAML = [
  ...[
    "a",
    "b: ",
    ":",
    "- ",
    "\n",
    "\n  ",
    " ",
    "[",
    "]",
    "{ ",
    " }",
    ",",
    '"',
    "'",
    "|",
    ">-",
    "#",
    "? ",
    "&x ",
    "*x",
    "<<: ",
    "!!int ",
    "---",
  ],
  ...[
    ".secret",
    ".missing",
    ".nul",
    '""',
    "toYaml .map",
    "toYaml .list",
    "toYaml dict",
    "quote .secret",
    "toYaml .map | nindent 2",
  ].map((action) => `{{ ${action} }}`),
];

test.each([
  ["template syntax", TOKENS],
  ["YAML around values", YAML],
])("any %s gives a result or one of our errors", (_, pieces) => {
  const sources = fc.array(fc.constantFrom(...pieces), { maxLength: 12, size: "max" }).map((chosen) => chosen.join(""));
  const property = fc.property(sources, (source) => {
    expect(messagesOf(source, secrets).join()).not.toMatch(/hunter2|\ue000/);
    if (messagesOf(source, secrets)[1] === "") expect(JSON.stringify(convert(source, secrets))).not.toContain("\ue000");
  });
  fc.assert(property, { seed: 1, numRuns: 4000 });
});

test.each([
  ['{{ fail "too few nodes" }}', "fail: too few nodes", "fail: too few nodes"],
  ['{{ fail (printf "%s is weak" .pw) }}', "fail: $& hunter2 is weak", "fail: *** *** is weak"],
  ["{{ required .pw .missing }}", "required: $& hunter2", "required: *** ***"],
  [
    "{{ range 2 }}\n{{ $.pw }}: {{ . }}{{ end }}",
    'the key "$& hunter2" is given twice',
    "the key *** *** is given twice",
  ],
])("%s is quoted to the caller, and masked for logs", (source, full, redacted) => {
  let cause;
  try {
    compileTemplate(source).renderValues({ pw: "$& hunter2" }, undefined);
  } catch (error) {
    cause = error;
  }
  const wrapped = new CozyschemaError("cluster", `it failed: ${cause.message}`, { cause });
  expect(wrapped.message).toContain(full);
  expect(redactedMessage(wrapped)).toContain(redacted);
  expect(redactedMessage(wrapped)).not.toContain("hunter2");
});
