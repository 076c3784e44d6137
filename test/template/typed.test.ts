import { describe, expect, test } from "vitest";
import { compileTemplate } from "../../src/template/index.js";
import { convert, failureOf, shapeOf } from "./support.js";

const data = {
  ...{ n: 5, f: 2.5, s: "no", digits: "100", empty: "", nul: null, yes: true, big: 9007199254740993n },
  ...{ list: ["a", "007"], none: [], map: { a: 1, b: "x" }, blank: {}, lines: "one\n  two\n", padded: " p " },
};

/** Each row: the rule, the template, the result, and the target's shape if it matters. */
function table(rows) {
  test.each(rows)("%s", (...[, source, expected, sketch]) => {
    expect(convert(source, data, typeof sketch === "object" ? sketch : {})).toStrictEqual(expected);
  });
}

describe("types", () => {
  table([
    ["a lone value keeps its type", "a: {{ .n }}\nb: {{ .s }}\nc: {{ .big }}", { a: 5, b: "no", c: data.big }],
    ["so do lists and maps", "a: {{ .list }}\nb: {{ .map }}", { a: data.list, b: data.map }],
    ["quotes make a string", `a: "{{ .n }}"\nb: {{ quote .yes }}\nc: {{ squote .f }}`, { a: "5", b: "true", c: "2.5" }],
    ["text around a value makes a string", "a: {{ .n }}Gi\nb: {{ .n }}{{ .n }}", { a: "5Gi", b: "55" }],
    ["the shape asks for a string", "a: {{ .n }}\nb: {{ .yes }}", { a: "5", b: "true" }, { "*": "string" }],
    ["the shape asks for an integer", `a: {{ .digits }}\nb: "{{ .big }}"`, { a: 100, b: data.big }, { "*": "integer" }],
    ["the shape asks for a boolean", `a: "{{ .yes }}"\nb: {{ .s }}`, { a: true, b: "no" }, { "*": "boolean" }],
    ["int-or-string takes both", "a: {{ .digits }}\nb: {{ .n }}", { a: "100", b: 5 }, { "*": "int-or-string" }],
    [
      "only exact text converts",
      `a: {{ toJson (list "007" "1e3" "+1" "1.50" "-0" "1.5") }}`,
      { a: ["007", "1e3", "+1", "1.50", "-0", 1.5] },
      { a: ["number"] },
    ],
    [
      "a number of any size comes back from its string",
      `a: {{ list 1e-7 1e21 }}\nb: {{ list "1e-7" "1e+21" }}`,
      { a: ["1e-7", "1e+21"], b: [1e-7, 1e21] },
      { a: ["string"], b: ["number"] },
    ],
    [
      "and from the text that quote gives it",
      `a: [{{ quote 1234567.5 }}, "{{ 0.00001 }}", {{ toString 1e20 }}, "100000000000000000000", "1e+06", "1.50e-05"]`,
      { a: [1234567.5, 0.00001, 1e20, 1e20, "1e+06", "1.50e-05"] },
      { a: ["number"] },
    ],
    [
      "a whole float is among the integers",
      "a: {{ has .n (list 2.5 5.0) }}\nb: {{ without (list .n 6) 5.0 }}\nc: {{ deepEqual 5.0 .n }}",
      { a: true, b: [6], c: true },
    ],
    ["scalars in serialized values convert", "{{ toYaml .map }}", { a: "1", b: "x" }, { "*": "string" }],
    [
      "own text keeps its spelling in a string field",
      "a: 1.10\nb: no\nc: ~",
      { a: "1.10", b: "no", c: null },
      { "*": "string" },
    ],
    [
      "own text is YAML elsewhere",
      `a: 010\nb: {{ "no" }}\nc: {{ .missing | default "[]" }}`,
      { a: 8, b: false, c: [] },
    ],
    ["own keys are Helm's, unless the shape has the spelling", "y: 1\nno: 2", { y: 1, false: 2 }, { y: "integer" }],
    ["a tag applies", "a: !!str {{ .n }}\nb: !!int {{ .digits }}", { a: "5", b: 100 }],
    [
      "computed numbers are plain",
      `{{ dict "a" (len .list) "b" (mulf .f 2) "c" (until 2) | toJson }}`,
      { a: 2, b: 5, c: [0, 1] },
    ],
    [
      "printf keeps a datum",
      `{{ printf "a: %d\\nb: %s\\nc: %.2f\\nd: %03d" .n .s .f .n }}`,
      { a: 5, b: "no", c: 2.5, d: "005" },
    ],
    [
      "there is one kind of integer",
      `a: {{ has 5 (list .n) }}\nb: {{ repeat .n "x" }}\nc: {{ lt .f .n }}`,
      { a: true, b: "xxxxx", c: true },
    ],
  ]);
});

describe("missing is absent", () => {
  const wholes = [
    ...["{{ .missing }}", "{{ .missing.a.b }}", "{{ .nul.a }}", '{{ index .missing "a" 0 }}', '"{{ .missing }}"'],
    ...["{{ quote .missing }}", "{{ squote .missing }}", "{{ toJson .missing }}", "{{ toYaml .missing | nindent 2 }}"],
    ...["{{ .missing | upper | trim | quote }}", '{{ printf "%s" .missing }}', "{{ .missing | toString }} # note"],
    ...['{{ get .map "zz" }}', '{{ omit .missing "a" | toJson }}', '{{ splitList "," .missing | uniq | toJson }}'],
    ...['{{ join "," .missing }}', "{{ first .missing }}", "{{ deepCopy .missing | toYaml }}", "|\n  {{ .missing }}"],
    ...["|\n  {{ .missing | nindent 2 }}", "|+\n  {{ .missing }}\n", ">\n  {{ .missing }}\n  {{ .missing }}"],
    ...["{{ fromYaml .missing | toJson }}", "{{ tpl .missing . }}", "{{ keys .missing | sortAlpha | toJson }}"],
  ];
  table(wholes.map((whole) => [whole, `a: ${whole}\nb: 1`, { a: undefined, b: 1 }]));
  table([
    [
      "in a flow map and list",
      `{"a":{{ toJson .missing }}, b: [{{ .missing }}, 1], c: {{ .missing }}\n}`,
      { a: undefined, b: [1], c: undefined },
    ],
    ["in a block list", "a:\n- {{ .missing }}\n- 1\n-", { a: [1, null] }],
    [
      "after an anchor or a tag",
      `a: &a {{ .missing }}\nb: *a\nc: !!int {{ .missing }}\nd: !!str {{ .missing | default "" }}`,
      { a: undefined, b: undefined, c: undefined, d: "" },
    ],
    [
      "merging it overwrites nothing",
      `{{ $m := dict "a" (upper .missing) "b" (get . "missing") "c" (omit .missing "k") }}` +
        `x: {{ mergeOverwrite (dict "a" 1 "b" 2 "c" .blank) $m }}\nz: {{ merge (dict "a" false "b" 0 "c" .blank) $m }}`,
      { x: { a: 1, b: 2, c: {} }, z: { a: false, b: 0, c: {} } },
    ],
    [
      "a merged null takes its place",
      `{{ merge (dict "a" (get . "missing") "b" (omit .missing "k")) (dict "a" .nul "b" .nul) | toYaml }}`,
      { a: null, b: null },
    ],
    [
      "a printed null stays null",
      `{{ define "t" }}{{ . }}{{ end }}a: {{ include "t" .nul | quote }}\nb: {{ printf "%v" .nul | quote }}\n` +
        `c: {{ list (include "t" .nul) (toString .nul) (printf "x%v" .nul) | toJson }}`,
      { a: null, b: null, c: [null, null, "x"] },
    ],
    [
      "JSON inside a string stays JSON",
      `a: |-\n  {"k": {{ toJson .missing }}}\n  j={{ toJson .missing }}\nb: '[{{ toJson .missing }}]'\nc: '{{ toJson .missing }}'`,
      { a: '{"k": null}\nj=null', b: "[null]", c: undefined },
    ],
    ["through a dict", `{{ dict "a" .missing "b" (list .missing) | toYaml }}`, { a: undefined, b: [] }],
    [
      "as a part of a string",
      `a: x{{ .missing }}y\nb: {{ .missing }} {{ .s }}\nc: "{{ .missing }}-"`,
      { a: "xy", b: "no", c: "-" },
    ],
    [
      "null stays null",
      "a: {{ .nul }}\nb: {{ toYaml .nul }}\nc: {{ quote .nul }}\nd:",
      { a: null, b: null, c: null, d: null },
    ],
    [
      "an empty string stays",
      `a: {{ .empty }}\nb:\n  {{ .empty }}\nc: {{ .missing | default "" }}`,
      { a: "", b: "", c: "" },
      { "*": "string" },
    ],
    [
      "tests on it are false or zero",
      `a: [{{ hasKey .missing "a" }}, {{ len .missing }}, {{ gt .missing 1 }}, {{ dig "a" "b" 7 .missing }}]`,
      { a: [false, 0, false, 7] },
    ],
    [
      "a map made from it can be filled",
      `{{ $m := omit .missing "a" }}{{ $_ := set $m "k" 1 }}a: {{ toJson $m }}`,
      { a: { k: 1 } },
    ],
    ["default replaces it, whatever it went through", `a: {{ .missing | toString | default "d" }}`, { a: "d" }],
    ["the text <no value> is kept", "a: <no value>", { a: "<no value>" }],
    ["an empty output is an empty map", "# nothing\n{{ .missing }}", {}],
  ]);
});

describe("serialized values", () => {
  table([
    ["a map is spread among its siblings", "z: 0\n{{ toYaml .map }}\nc: 3", { z: 0, a: 1, b: "x", c: 3 }],
    [
      "an empty or missing one adds nothing",
      "{{ toYaml .blank }}\n{{ toYaml .missing }}\n{{ .empty }}\nc: 3",
      { c: 3 },
    ],
    [
      "after a dash",
      "l:\n- {{ toYaml .map | nindent 2 | trim }}\n  c: 3\n- {{ toYaml .blank }}\n  d: 4\n- {{ toYaml .blank }}",
      { l: [{ a: 1, b: "x", c: 3 }, { d: 4 }, {}] },
    ],
    ["a list is spread", "l:\n- 0\n{{ toYaml .list }}\n{{ toYaml .none }}\n- 9", { l: [0, "a", "007", 9] }],
    [
      "an empty one alone is the value",
      "a:\n{{ toYaml .none }}\nb:\n  {{ toYaml .blank }}\nc:\n{{ toYaml .blank }}",
      { a: [], b: {}, c: null },
    ],
    [
      "an empty one is the value after an anchor too, and of its alias",
      "a: &a\n  {{ toYaml .none }}\nb:\n  c: *a\nd:\n- &d\n  {{ toYaml .blank }}\n- *d\n<<: *d",
      { a: [], b: { c: [] }, d: [{}, {}] },
    ],
    [
      "an empty list is not the value of the item before it",
      "a:\n- {{ .missing }}\n{{ toYaml .none }}\nb:\n- {{ toYaml .nul }}\n{{ toYaml .none }}\nc:\n-\n{{ toYaml .missing }}",
      { a: [], b: [null], c: [null] },
    ],
    [
      "an empty one on its own line in brackets is an item or a value",
      "a: [\n  {{ toYaml .none }}\n  ]\nb: [1, # note\n  {{ toYaml .nul }}\n  , 2,\n  {{ toYaml .blank }}\n  ]\n" +
        "c: {\n  k:\n  {{ toYaml .blank }}\n  }\nd: { k: 1,\n  {{ toYaml .blank }}\n  }",
      { a: [[]], b: [1, null, 2, {}], c: { k: {} }, d: { k: 1 } },
    ],
    ["the last of a spread and an own key wins", "a: 0\n{{ toYaml .map }}\nb: 9", { a: 1, b: 9 }],
    ["the last of two spreads wins", `{{ toYaml .map }}\n{{ dict "a" 2 | toYaml }}`, { a: 2, b: "x" }],
    [
      "JSON text with JSON values",
      `{{ "{" }}{{ toJson .s }}:{{ toJson .map }},\n"l": [\n{{ toJson .none }}\n]}`,
      { no: data.map, l: [[]] },
    ],
    [
      "anchors and merges",
      "a: &a\n  {{ toYaml .map }}\nb:\n  <<: *a\n  a: 2\nc:\n  <<: {{ toJson .map }}",
      { a: data.map, b: { a: 2, b: "x" }, c: data.map },
    ],
    [
      "a later set does not alter one",
      `a: {{ toJson .map }}{{ $_ := set .map "a" 2 }}\nb: {{ .map.a }}`,
      { a: data.map, b: 2 },
    ],
    [
      "in a block scalar it is Helm's text",
      "a: |\n  top:\n{{ toYaml .map | indent 4 }}\n{{ toYaml .list | indent 2 }}",
      { a: 'top:\n  a: 1\n  b: x\n- a\n- "007"' },
    ],
    [
      "in quotes it is Helm's text",
      "a: '{{ toJson .map }}'\nb: {{ toYaml .map | quote }}",
      { a: '{"a":1,"b":"x"}', b: "a: 1\nb: x" },
    ],
    ["trimming leaves it structure", `a: {{ toYaml .map | trimSuffix "\\n" | trim | nindent 2 }}`, { a: data.map }],
    ["other functions make it a string", `a: {{ toJson .map | replace "x" "y" }}`, { a: '{"a":1,"b":"y"}' }],
    ["which fromJson can parse", `{{ toJson .map | replace "x" "y" | fromJson | toYaml }}`, { a: 1, b: "y" }],
  ]);
});

describe("strings", () => {
  table([
    [
      "a block scalar leaves data unchanged",
      "a: |\n{{ .lines | indent 2 }}\nb: |-\n  {{- .lines | nindent 2 }}\nc: >\n  {{ .lines }}\n",
      { a: data.lines, b: data.lines, c: data.lines },
    ],
    ["a block scalar ends its last line", "a: |\n  {{ .s }}\nb: |\n  {{ .empty }}\n", { a: "no\n", b: "" }],
    [
      "an empty value adds no line break to a block",
      "a: |\n  {{ .lines }}{{ .empty }}\nb: |\n  x\n  {{ .missing }}\n",
      { a: data.lines, b: "x\n" },
    ],
    ...["empty", "nul", "missing"].map((name) => [
      `a block's line that holds only .${name} is chomped and folded as an empty line`,
      (
        "a: |+\n  x\n  @\nb: |-\n  {{ .s }}\n  @\nc: |\n  x\n\n  @\nd: |-\n  {{ .lines }}\n  @\n" +
        "e:\n- &e >- # note\n  @\n  x\n  @@\n  {{ .s }}\n  z\n  @\n- *e\n"
      ).replaceAll("@", `{{ .${name} }}`),
      { a: "x\n\n", b: "no", c: "x\n", d: data.lines, e: ["\nx\nno z", "\nx\nno z"] },
    ]),
    [
      "a no-break space is no white space",
      "a: \u00a0{{ .s }}\u00a0\nb: {{ .empty }} \u00a0 {{ .empty }}",
      { a: "\u00a0no\u00a0", b: "\u00a0" },
    ],
    [
      "indent and then trim puts no spaces into data",
      "a: |\n  {{ .lines | indent 2 | trim }}\nb: |\n  top:\n    {{ .lines | nindent 4 | trim }}\n",
      { a: data.lines, b: "top:\n  one\n    two\n" },
    ],
    ["trim leaves a null", `{{ define "t" }}\n{{ . }}\n{{ end }}a: {{ include "t" .nul | trim }}`, { a: null }],
    ["trim trims data", `a: {{ trim .padded }}\nb: {{ printf "%s" .padded | trim }}`, { a: "p", b: "p" }],
    [
      "trim of YAML spares its data",
      `{{ define "t" }}\na: {{ . }}\n{{ end }}{{ include "t" .padded | trim }}\nb: {{ include "t" .empty | trim | nindent 2 }}`,
      { a: " p ", b: { a: "" } },
    ],
    [
      "joined data is one string",
      `a: [{{ join ", " .list }}]\nb: {{ join ": " .list }}`,
      { a: ["a, 007"], b: "a: 007" },
    ],
    ["joined texts are structure", `{{ list (printf "a: %s" .s) "b: 1" | join "\\n" }}`, { a: "no", b: 1 }],
    ["a printf that cannot be YAML is a string", `a: {{ printf "%s: %s" .s .s }}`, { a: "no: no" }],
    [
      "which leaves the others as they are",
      `a: {{ printf "*/%d" .n }}\n{{ printf "b: %s" .s }}\nc: {{ printf "[%s]" .s }}`,
      { a: "*/5", b: "no", c: ["no"] },
    ],
    [
      "and leaves them their types",
      `a: {{ printf "*%d" .n }}\nb: {{ printf "%d" .n }}\nc: {{ printf "%s" .missing }}\nd: {{ print .map }}\n` +
        `e: {{ printf "%.2f" .f }}\nf: {{ printf "\\n  g: %s" .s }}`,
      { a: "*5", b: 5, c: undefined, d: data.map, e: 2.5, f: { g: "no" } },
    ],
    [
      "an empty line changes no other field",
      `{{ define "t" }}{{ toJson . }}{{ end }}{{ .empty }}\na: {{ printf "%s" (include "t" .map) }}`,
      { a: data.map },
    ],
    ["functions of own text give own text", `a:\n{{ repeat 2 " " }}{{ "B: 1" | lower }}`, { a: { b: 1 } }],
    ["an empty literal only trims", `a: {{ "" }}true\n{{- "" }}\n{{ "" }}b:\n{{ "" }}- 1`, { a: true, b: [1] }],
    [
      "own text may hold any character",
      'a: "\\uE000d0\\uE000"\nb: \ue001d0\ue001\nc: {{ .n }}{{ "\\x00d" }}',
      { a: "\ue000d0\ue000", b: "\ue001d0\ue001", c: "5\0d" },
    ],
    [
      "fromYaml of an include keeps data",
      `{{ define "t" }}k: {{ . }}{{ end }}{{ include "t" .s | fromYaml | toJson }}`,
      { k: "no" },
    ],
    [
      "also when one value is all that the include holds",
      `{{ define "t" }}\n{{ . }}\n{{ end }}a: {{ include "t" .map | fromYaml }}\n` +
        `b: {{ include "t" .missing | fromJson }}\nc: {{ tpl (include "t" .list | trim) . }}`,
      { a: data.map, b: undefined, c: data.list },
    ],
    ["fromJson gives a null back", "a: {{ toJson .nul | fromJson }}", { a: null }],
    ["fromYaml of data parses it", `a: {{ .list | join ": " | fromYaml | toJson }}`, { a: { a: 7 } }],
    [
      "tpl of own text is structure",
      `{{ tpl "a: {{ .s }}" . }}\n{{ tpl (printf "b: %s{{ .n }}" .s) . }}`,
      { a: "no", b: "no5" },
    ],
    [
      "data in an action of tpl gives a string",
      `a: {{ tpl (printf "k: {{ .map.%s }}" (first .list)) . }}`,
      { a: "k: 1" },
    ],
  ]);

  test("tpl of data gives a string and cannot change the context", () => {
    const text = `{{ $_ := set . "role" "admin" }}a: {{ .role }}`;
    expect(convert("x: {{ tpl .text . }}\nrole: {{ .role }}", { text, role: "user" })).toEqual({
      x: "a: admin",
      role: "user",
    });
  });
});

describe("a key given twice", () => {
  const users = [
    { name: "amy", password: "hunter2" },
    { name: "amy", password: "hunter2" },
  ];
  const inLoop = (action) => `{{ $o := dict }}{{ range .users }}{{ ${action} }}{{ end }}{{ toYaml $o }}`;

  test.each([
    "{{ range .users }}\n{{ .name }}: {{ .password }}{{ end }}",
    "{{ range .users }}\n{{ dict .name .password | toYaml }}{{ end }}",
    "amy: 1\n{{ (first .users).name | quote }}: 2",
    "{{ (first .users).name }}: 2\namy: 1",
    inLoop("$_ := set $o .name .password"),
    inLoop('$_ := set $o (lower .name) (omit . "name")'),
    inLoop("$o = merge $o (dict .name .)"),
    inLoop("$o = mergeOverwrite (dict .name .password) $o"),
  ])("is an error that names it: %j", (source) => {
    const { message } = failureOf(() => convert(source, { users }));
    expect(message).toContain('"amy" is given twice');
    expect(message).not.toContain("hunter2");
  });

  test.each([
    ["the key was read", inLoop("$_ := set $o .name (add1 (get $o .name))"), { amy: 2 }],
    ["the dict is a set", inLoop("$_ := set $o .name true"), { amy: true }],
    ["the key is the template's", inLoop('$_ := set $o "last" .name'), { last: "amy" }],
    ["maps are layered", inLoop("range $k, $v := . }}{{ $_ := set $o $k $v }}{{ end"), users[0]],
  ])("is allowed when %s", (_, source, expected) => {
    expect(convert(source, { users })).toEqual(expected);
  });
});

test("input is never changed", () => {
  const input = { a: { b: 1 }, c: { d: 2 } };
  const source = `{{ $_ := set .a "b" 2 }}{{ $_ := merge .c .a }}{{ unset . "a" | toYaml }}`;
  expect(convert(source, input)).toEqual({ c: { b: 2, d: 2 } });
  expect(input).toEqual({ a: { b: 1 }, c: { d: 2 } });
});

test("a result owes nothing to the run before it", () => {
  const template = compileTemplate("a: [1]\nb:\n  {{ toYaml .x }}");
  template.renderValues({ x: { k: 1 } }, shapeOf({})).a.push(2);
  for (const x of [{ j: 2 }, {}, [1], "", "s", null, undefined]) {
    expect(template.renderValues(x === undefined ? {} : { x }, shapeOf({}))).toStrictEqual({ a: [1], b: x });
  }
  expect(template.renderValues({ x: "7" }, shapeOf({ a: ["string"], b: "integer" }))).toEqual({ a: ["1"], b: 7 });
});
