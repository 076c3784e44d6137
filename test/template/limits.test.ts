import { expect, test } from "vitest";
import { renderTemplate } from "../../src/template/index.js";
import { convert, failureOf } from "./support.js";

const doubled = (start, step) => `{{ $x := ${start} }}{{ range 64 }}{{ $x = ${step} }}{{ end }}`;
const laughs = Array.from({ length: 12 }, (_, i) => `l${i + 1}: &l${i + 1} [${`*l${i},`.repeat(9)}]`).join("\n");

const ENDLESS = [
  "{{ range 9999999999 }}{{ end }}",
  "{{ range 9999999999 }}k{{ . }}: text\n{{ end }}",
  '{{ define "t" }}{{ template "t" }}{{ end }}{{ template "t" }}',
  '{{ define "t" }}{{ if . }}{{ include "t" (rest .) }}{{ include "t" (rest .) }}{{ end }}{{ end }}{{ include "t" (until 60) }}',
  '{{ $c := dict "t" "{{ tpl .t . }}" }}{{ tpl $c.t $c }}',
  `${doubled('"ab"', "print $x $x")}{{ $x }}`,
  `${doubled('"ab"', "toJson (list $x $x)")}{{ len $x }}`,
  doubled('"aa"', 'replace "a" $x $x'),
  doubled("list 1", "concat $x $x"),
  `${doubled("list 1", "list $x $x")}a: {{ toJson $x }}`,
  `${doubled("list 1", "list $x $x")}a: {{ $x }}`,
  'a: {{ repeat 9999999999 "x" }}',
  "a: {{ until 9999999999 }}",
  "a: {{ seq 9999999999 }}",
  'a: {{ indent 999999999 "x" }}',
  'a: {{ repeat 100000 "x\\n" | indent 100000 }}',
  '{{ range 9999 }}{{ printf "%999999d" 1 }}{{ end }}',
  '{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ toYaml $d }}',
  '{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ merge $d $d }}',
  '{{ $d := dict }}{{ range 300 }}{{ $d = dict "d" $d }}{{ end }}{{ toJson $d }}',
  `{{ ${"(".repeat(100_000)}1${")".repeat(100_000)} }}`,
  "{{ if 1 }}".repeat(100_000),
  `{{ fromYaml \`l0: &l0 x\n${laughs}\` }}`,
];

test.each(ENDLESS.map((source) => [source.slice(0, 120), source]))("%j exceeds a limit", (_, source) => {
  expect(failureOf(() => convert(source)).code).toBe("limit-exceeded");
  expect(failureOf(() => renderTemplate(source, {})).code).toBe("limit-exceeded");
});

test.each([`l0: &l0 {{ . }}\n${laughs}`, `a: ${"[".repeat(100_000)}`])("so does YAML in the output, %#", (source) => {
  expect(failureOf(() => convert(source)).code).toBe("limit-exceeded");
});

const users = Array.from({ length: 10_000 }, (_, i) => ({ name: `user${i}`, password: "x".repeat(120), id: i }));
const byName = Object.fromEntries(users.map(({ name, ...rest }) => [name, rest]));

test.each([
  [
    "YAML text",
    "a:{{ range .users }}\n  {{ .name }}:\n    password: {{ quote .password }}\n    id: {{ .id }}{{ end }}",
    byName,
  ],
  [
    "a dict",
    '{{ $o := dict }}{{ range .users }}{{ $_ := set $o .name (omit . "name") }}{{ end }}a: {{ toJson $o }}',
    byName,
  ],
  ["append", "{{ $l := list }}{{ range .users }}{{ $l = append $l . }}{{ end }}a: {{ uniq $l | toJson }}", users],
  [
    "append in a dict",
    '{{ $o := dict "a" list }}{{ range .users }}{{ $_ := set $o "a" (append $o.a .) }}{{ end }}{{ toYaml $o }}',
    users,
  ],
  [
    "a growing string",
    '{{ $s := "" }}{{ range .users }}{{ $s = printf "%s\\n- %s" $s (toJson .) }}{{ end }}a:{{ $s }}',
    users,
  ],
  [
    "fromYaml of each",
    '{{ define "u" }}{{ toYaml . }}{{ end }}a:{{ range .users }}\n- {{ include "u" . | fromYaml | toJson }}{{ end }}',
    users,
  ],
  ["real YAML", 'a: {{ toYaml .users | replace "zz" "" | fromYamlArray | toJson }}', users],
  [
    "a regular expression",
    'a:{{ range .users }}\n- {{ regexReplaceAll "^u(.*)$" .name "u$1" | snakecase }}{{ end }}',
    users.map(({ name }) => name),
  ],
  [
    "the whole map as a condition",
    "{{ $m := . }}a:{{ range $k, $v := .byName }}{{ if $m.byName }}\n  {{ $k }}: {{ toJson $v }}{{ end }}{{ end }}",
    byName,
  ],
])("10,000 items in 1.5 MB convert through %s", (_, source, expected) => {
  expect(convert(source, { users, byName }).a).toEqual(expected);
});

test("a large input brings steps with it", () => {
  const source = "{{ range 9000000 }}{{ end }}a: 1";
  expect(failureOf(() => convert(source)).code).toBe("limit-exceeded");
  expect(convert(source, { users })).toEqual({ a: 1 });
});
