// The changes after which an old file looks like a new one. The guard lets it through, so its user gets no error.

import { unlessRefused } from "../../errors/errors.js";
import { formatPattern, isWithin, nodeAtPattern, patternOf } from "../../values/path-pattern.js";
import { formatPath, type Path } from "../../values/path.js";
import { isEqual } from "../../values/value.js";
import type { CheckFinding } from "../check/finding.js";
import { leafValuesOf } from "../convert/paths.js";
import { migrateValues, type ValuesConversion } from "../convert/values/migrate-values.js";
import { signsOf } from "../convert/values/version-signs.js";

interface UnseenChange {
  field: string;
  message: string;
  advice: string;
}

/** A warning for each. `ambiguous` are the places in converted values that mean something else in the old version. */
export function unseenChanges(ambiguous: readonly Path[], conversion: ValuesConversion): CheckFinding[] {
  const location = conversion.converter.version(conversion.from).locate(["conversion"]);
  const changes = [...changedMeanings(ambiguous, conversion), ...addedValues(conversion), ...unnamedKeys(conversion)];
  return changes.map(({ field, message, advice }) => ({
    severity: "warning",
    rule: "standalone",
    location,
    field,
    message: `${message}, so the guard cannot tell an old file`,
    details: [advice],
  }));
}

function changedMeanings(paths: readonly Path[], { converter, from, to }: ValuesConversion): UnseenChange[] {
  const { root } = converter.version(to).compiled;
  return [...new Set(paths.map((path) => formatPattern(patternOf(root, path))))].map((field) => ({
    field,
    message: `the same ${field} means something else in ${from} and ${to}`,
    advice: `convert writes _version into the files that set it. To spare your users that, give it a new name in ${to}.`,
  }));
}

/** A rule such as `{add: version, value: v3}` protects old values from a new field's default, if they are converted. */
function addedValues(conversion: ValuesConversion): UnseenChange[] {
  const { converter, from, to } = conversion;
  const written = unlessRefused(() => migrateValues({}, conversion).values) ?? {};
  const back = converter.mapping({ from: to, to: from });
  return leafValuesOf(written)
    .filter(({ path, value }) => value !== null && !isEqual(value, {}) && back.fields(path).length === 0)
    .map(({ path }) => ({
      field: formatPath(path),
      message: `the conversion adds ${formatPath(path)} even to empty ${from} values`,
      advice: "A user who does not convert gets its default instead. To avoid that, make the added value the default.",
    }));
}

/** The guard looks for the fields that the old schema names, but a rule may move any key of an open object. */
function unnamedKeys(conversion: ValuesConversion): UnseenChange[] {
  const { converter, from } = conversion;
  const { compiled, conversion: declared } = converter.version(from);
  const moves = declared.rules.filter((rule) => rule.kind === "move");
  const signs = signsOf(converter, conversion);
  return moves.flatMap((rule, index) => {
    const covered = [...signs.map(({ pattern }) => pattern), ...moves.slice(0, index).flatMap(({ to }) => to)];
    return rule.from
      .filter((path) => nodeAtPattern(compiled.root, path) === undefined)
      .filter((path) => !covered.some((place) => isWithin(path, place)) && !rule.to.some((to) => isWithin(to, path)))
      .map((path) => ({
        field: formatPattern(path),
        message: `a rule moves ${formatPattern(path)}, which the schema of ${from} does not name`,
        advice: `Add it to the properties in ${from}.`,
      }));
  });
}
