import type { Converter, Route } from "../../conversion/types.js";
import { formatPattern, isWildcard, nodeAtPattern } from "../../values/path-pattern.js";
import { fieldMoves } from "../convert/values/moves.js";
import { kindsOf, type Sign, signsOf, type ValueKind } from "../convert/values/version-signs.js";

const COMMAND = "cozyschema convert CHART FILE --in-place";
const MAX_NAMED_MOVES = 8;

/** What Sprig's `kindOf` says. A number from a file is a float64, and one from `--set` an int64. */
const GO_KINDS: Record<ValueKind, string[]> = {
  map: ["map"],
  list: ["slice"],
  string: ["string"],
  number: ["float64", "int64"],
  boolean: ["bool"],
};

/**
 * The named templates of a guard for values that nothing stamps. It lets them through unless they have a key or a shape
 * that only another version has. `name` is the guard's own, unquoted.
 */
export function standaloneGuard(name: string, converter: Converter): string {
  const version = converter.storageVersion;
  const finder = quote(`${name}.has`);
  const tests = converter.versions.flatMap(({ name: from }) => {
    const route = { from, to: version };
    return signsOf(converter, route).map((sign) =>
      signTest(sign, { finder, text: describeMove(sign, converter, route) }),
    );
  });
  const advice = `Convert your values with: ${COMMAND} (CHART is what you give to helm)`;
  return `{{- define ${quote(name)} -}}
{{- $got := .Values._version | default "${version}" | toString -}}
{{- if ne $got "${version}" -}}
{{- fail (printf "chart %s@%s expects _version=${version}, got _version=%s. ${advice}" .Chart.Name .Chart.Version $got) -}}
{{- end -}}
{{- $old := list -}}
${[...new Set(tests)].join("")}{{- if $old -}}
{{- fail (printf "chart %s@%s has changed these values: %s. ${advice}" .Chart.Name .Chart.Version (join "; " (uniq $old))) -}}
{{- end -}}
{{- end -}}

${finderText(finder)}`;
}

function signTest(sign: Sign, { finder, text }: { finder: string; text: string }): string {
  const steps = sign.pattern.map((step) => (isWildcard(step) ? "true" : quote(String(step))));
  const kinds = sign.kind === "shape" ? sign.shapes.flatMap((shape) => GO_KINDS[shape]) : [];
  const members = sign.kind === "value" ? sign.members.filter((member) => typeof member === "string") : [];
  const search = `include ${finder} (list .Values ${list(steps)} ${list(kinds.map(quote))} ${list(members.map(quote))})`;
  // A subchart's `global` is its parent's, and may hold keys for other subcharts.
  const condition = sign.pattern[0] === "global" ? `and .Chart.IsRoot (${search})` : search;
  return `{{- if ${condition} }}{{ $old = append $old ${quote(text)} }}{{ end -}}\n`;
}

function finderText(finder: string): string {
  return `{{- /*
Takes a value, a path, kinds and members. Prints something if the value has that path, with one of those kinds or
members if any are given. The step \`true\` stands for any key or item.
*/ -}}
{{- define ${finder} -}}
{{- $value := index . 0 -}}
{{- $path := index . 1 -}}
{{- $kinds := index . 2 -}}
{{- $members := index . 3 -}}
{{- if not $path -}}
{{- if or (not (or $kinds $members)) (has (kindOf $value) $kinds) (has $value $members) }}found{{ end -}}
{{- else if kindIs "string" (first $path) -}}
{{- if kindIs "map" $value }}{{ if hasKey $value (first $path) -}}
{{- include ${finder} (list (index $value (first $path)) (rest $path) $kinds $members) -}}
{{- end }}{{ end -}}
{{- else if or (kindIs "map" $value) (kindIs "slice" $value) -}}
{{- range $value }}{{ include ${finder} (list . (rest $path) $kinds $members) }}{{ end -}}
{{- end -}}
{{- end -}}
`;
}

/** Says where a field went, as in "size is now volume.size". */
function describeMove(sign: Sign, converter: Converter, route: Route): string {
  const field = formatPattern(sign.pattern);
  const moves = fieldMoves(converter, route, sign)
    .map(({ from, to }) => ({ from: formatPattern(from), to: formatPattern(to) }))
    .filter(({ from, to }) => from !== to);
  if (sign.kind === "key" || moves.some(({ from }) => from === field)) {
    if (moves.length === 0) return `${field} is gone`;
    const named = moves.slice(0, MAX_NAMED_MOVES).map(({ from, to }) => `${from} is now ${to}`);
    return named.join(", ") + (moves.length > named.length ? `, and more of ${field} has moved` : "");
  }
  if (sign.kind === "value") return `${field} no longer takes ${sign.members.map(String).join(" or ")}`;
  const node = nodeAtPattern(converter.version(route.to).compiled.root, sign.pattern);
  return `${field} is now a ${(node && kindsOf(node))?.join(" or ") ?? "value of another type"}`;
}

function list(items: readonly string[]): string {
  return `(${["list", ...items].join(" ")})`;
}

/** Go reads the escapes of JSON. */
function quote(text: string): string {
  return JSON.stringify(text);
}
