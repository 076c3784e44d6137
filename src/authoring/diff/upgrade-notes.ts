import type { Rule } from "../../conversion/rules/rule.js";
import { unlessConversionFails } from "../../conversion/step.js";
import type { Route, Version } from "../../conversion/types.js";
import type { OpenPackage } from "../../definitions/package.js";
import type { SchemaNode } from "../../schema/types.js";
import { differences } from "../../values/differences.js";
import { stringifyJson } from "../../values/json.js";
import { mapAt, stringAt, valueAt } from "../../values/path.js";
import { formatPattern, isWithin, nodeAtPattern, type PathPattern } from "../../values/path-pattern.js";
import type { Value, Values } from "../../values/value.js";
import { compareRules } from "./compare-rules.js";
import { typeInWords, isRequired } from "./compare-schemas.js";
import { type FieldOutcome, traceFields, newFields } from "./follow-fields.js";

interface VersionChanges {
  from: Version;
  to: Version;
  outcomes: FieldOutcome[];
}

/** What the users of a package must know to go from one version to another, as Markdown. It follows the conversion. */
export function upgradeNotes(pkg: OpenPackage, route: Route): string {
  const from = pkg.converter.version(route.from);
  const to = pkg.converter.version(route.to);
  const outcomes = traceFields(pkg.converter.mapping(route), { before: from.compiled.root, after: to.compiled.root });
  const upgrade = { from, to, outcomes };
  const sections = [
    section("Moved or changed", [`In ${from.name}`, `In ${to.name}`, "Change"], movedRows(upgrade)),
    section("Removed", ["Field", "Why"], removedRows(upgrade)),
    section("Stricter", ["Field", "Change"], stricterRows(upgrade)),
    section("Other defaults", ["Field", "What you had", "New default"], defaultRows(pkg, upgrade)),
    section("New", ["Field", "Type", "Default", "Description"], newRows(upgrade)),
  ].filter((text) => text !== "");

  const title = `## Upgrading ${prose(pkg.name)} from ${from.name} to ${to.name}`;
  if (sections.length === 0) return `${title}\n\nNo field changes.`;
  const operands = pkg.crdFile === undefined ? `CHART values.yaml --from ${from.name}` : "PACKAGE manifests/";
  const command = `cozyschema convert ${operands} --to ${to.name} --in-place`;
  return [title, "This command converts your files:", `\`\`\`sh\n${command}\n\`\`\``, ...sections].join("\n\n");
}

const field = (pattern: PathPattern): string => code(formatPattern(pattern));
const json = (value: Value | undefined): string => (value === undefined ? "" : code(stringifyJson(value)));

function targetOf({ to: [first] }: FieldOutcome, to: Version): SchemaNode | undefined {
  return first && nodeAtPattern(to.compiled.root, first);
}

function movedRows({ from, to, outcomes }: VersionChanges): string[][] {
  return outcomes.flatMap((outcome) => {
    const target = targetOf(outcome, to);
    const changes = from.conversion.rules.flatMap((rule) => describeRule(rule, outcome));
    if (changes.length === 0 && target?.type !== undefined && target.type !== (outcome.node.type ?? target.type)) {
      changes.push(`From ${typeInWords(outcome.node)} to ${typeInWords(target)}.`);
    }
    if (!outcome.isMoved && changes.length === 0) return [];
    return [[field(outcome.from), outcome.to.map(field).join(", "), changes.join(" ")]];
  });
}

/** What a rule does to the value of a field, if it is about that field. */
function describeRule(rule: Rule, outcome: FieldOutcome): string[] {
  const names = new Set([outcome.from, ...outcome.to].map(formatPattern));
  const concerns = (paths: PathPattern[]): boolean => paths.some((path) => names.has(formatPattern(path)));
  if (rule.kind === "split" || rule.kind === "join") {
    const layout = code(stringAt(rule.fields, rule.kind === "split" ? "to" : "join") ?? "");
    return concerns([rule.whole]) ? [`${rule.kind === "split" ? "Split" : "Joined"} as ${layout}.`] : [];
  }
  if (rule.kind !== "move" || rule.reshaping === undefined || !concerns([...rule.from, ...rule.to])) return [];
  const { reshaping } = rule;
  const isList = outcome.node.type === "array";
  switch (reshaping.kind) {
    case "key": {
      const key = code(reshaping.key);
      if (isList) return [`Now a map, whose keys are the items' ${key}.`];
      const value = reshaping.value === undefined ? "" : ` and its value as ${code(reshaping.value)}`;
      return [`Now a list, in which each item has its key as ${key}${value}.`];
    }
    case "values": {
      const changes = Object.entries(reshaping.values).map(([old, value]) => `${code(old)} becomes ${json(value)}`);
      return [`${changes.join(", ")}.`];
    }
    case "unit":
      return [`The unit changes from ${code(reshaping.from)} to ${code(reshaping.to)}.`];
    case "separator":
      return [isList ? `Now one string, joined by ${json(reshaping.separator)}.` : "Now a list."];
  }
}

function removedRows({ from, outcomes }: VersionChanges): string[][] {
  return outcomes
    .filter(({ to }) => to.length === 0)
    .map((outcome) => [
      field(outcome.from),
      prose(from.losses.find(({ pattern }) => isWithin(outcome.from, pattern))?.reason),
    ]);
}

function stricterRows({ from, to, outcomes }: VersionChanges): string[][] {
  const { tightened, rules } = from.conversion;
  const found = outcomes.flatMap((outcome) => {
    const target = targetOf(outcome, to);
    const isDeclared = tightened.some(({ pattern }) => isWithin(outcome.from, pattern));
    // The limits of a value that is converted cannot be compared.
    const isConverted =
      target?.type !== outcome.node.type || rules.some((rule) => describeRule(rule, outcome).length > 0);
    if (target === undefined || isDeclared || isConverted) return [];
    const changes = compareRules(outcome.node, target).flatMap(({ isTighter, message }) => (isTighter ? message : []));
    if (mustBeWritten(to, outcome.to[0] ?? []) && !mustBeWritten(from, outcome.from))
      changes.unshift("is now required");
    return changes.length === 0 ? [] : [[outcome.to.map(field).join(", "), prose(changes.join("; "))]];
  });
  return [...tightened.map(({ pattern, reason }) => [field(pattern), prose(reason)]), ...found];
}

function mustBeWritten({ compiled: { root } }: Version, path: PathPattern): boolean {
  const parent = nodeAtPattern(root, path.slice(0, -1));
  const key = path.at(-1);
  return (
    parent !== undefined &&
    typeof key === "string" &&
    isRequired(parent, key) &&
    parent.properties.get(key)?.default === undefined
  );
}

/** Compares the old defaults, converted, with the new ones. So a default that is only spelled anew is not listed. */
function defaultRows({ converter }: OpenPackage, { from, to }: VersionChanges): string[][] {
  const had = unlessConversionFails(() => converter.project(defaultsOf(from), { from: from.name, to: to.name }));
  const defaults = defaultsOf(to);
  const paths =
    had === undefined ? [] : differences(had, defaults).filter((path) => valueAt(had, ...path) !== undefined);
  return paths.map((path) => [field(path), json(valueAt(had, ...path)), json(valueAt(defaults, ...path))]);
}

function defaultsOf(version: Version): Values {
  return mapAt(version.compiled.normalize({})) ?? {};
}

function newRows({ from, to, outcomes }: VersionChanges): string[][] {
  // The field that holds a map's key is described with the list.
  const keys = from.conversion.rules.flatMap((rule) =>
    rule.kind === "move" && rule.reshaping?.kind === "key" ? [rule.reshaping.key, rule.reshaping.value] : [],
  );
  const becameLists = outcomes
    .filter((outcome) => outcome.node.additional && targetOf(outcome, to)?.items)
    .flatMap((outcome) => outcome.to);
  const holdsKey = (path: PathPattern): boolean =>
    keys.some((key) => key === path.at(-1)) &&
    becameLists.some((list) => formatPattern(list) === formatPattern(path.slice(0, -2)));
  return newFields(to.compiled.root, outcomes)
    .filter(({ path }) => !holdsKey(path))
    .map(({ path, node }) => {
      const type = typeInWords(node) + (mustBeWritten(to, path) ? ", required" : "");
      const [summary] = (stringAt(node.source, "description") ?? "").split(/(?<=\.)\s/);
      return [field(path), type, json(node.default), prose(summary)];
    });
}

/**
 * Text as a code span. Its fence is longer than any run of backticks in it.
 * https://spec.commonmark.org/0.31.2/#code-spans
 */
function code(text: string): string {
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  const padding = longest > 0 ? " " : "";
  return fence + padding + oneLine(text) + padding + fence;
}

/** Text in which nothing is taken for markup or HTML. */
function prose(text = ""): string {
  return oneLine(text).replace(/[\\`*_[\]<>&~]/g, "\\$&");
}

/** A table under a heading, or nothing if it has no rows. Its cells must come from `code` and `prose`. */
function section(title: string, header: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [`### ${title}`, "", ...[header, header.map(() => "---"), ...rows].map(line)].join("\n");
}

function oneLine(text: string): string {
  return text.replace(/[\r\n]+/g, " ");
}
