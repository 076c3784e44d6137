import type { Converter } from "../../../conversion/types.js";
import { descendants } from "../../../schema/node.js";
import { RULES_NOT_CHECKED } from "../../../schema/validation/validator.js";
import { CozyschemaError, type FieldError } from "../../../errors/errors.js";
import { stringifyJson } from "../../../values/json.js";
import { nodeAtPattern } from "../../../values/path-pattern.js";
import { listAt, type Path, stringAt } from "../../../values/path.js";
import { filterKeys, isEqual, type Values } from "../../../values/value.js";
import { pathOfError } from "../../../schema/paths.js";
import { fieldOf } from "../../fields.js";
import { type Hints, hintsFor } from "../generate/hints.js";
import { type TripChange, changesBetween } from "./changes.js";
import { type TripRoute, startsInOlder } from "./route.js";

const VALUE_KEYS = ["values", "back", "value", "shown", "unit", "separator"];

/** What the schema of `via` says against the values that it got. */
export interface SchemaRefusal {
  kind: "invalid";
  field: string;
  refusedPath: Path;
  /** The member of the enum that the refused value was probably meant to become, such as `RSA` for `rsa`. */
  respelled: string | undefined;
  error: FieldError;
}

export type TripFailure = TripChange | SchemaRefusal | { kind: "failed"; field: ""; error: CozyschemaError };

export interface Trip {
  faults: TripFailure[];
  /** The direction that is to blame for the changes: the first if it made different values alike. */
  blame: () => "to" | "from";
}

/** Takes values there and back through the rules and templates alone, with nothing preserved to cover for them. */
export function makeTrip(converter: Converter, route: TripRoute, input: Values): Trip {
  const { start, via, owner } = route;
  const there = { from: start.name, to: via.name };
  const back = { from: via.name, to: start.name };
  const [first, second] = owner === start ? (["to", "from"] as const) : (["from", "to"] as const);
  const faults: TripFailure[] = [];
  try {
    const before = converter.project(input, { from: start.name, to: start.name });
    const between = converter.project(before, there);
    for (const error of via.compiled.validate(between)) {
      // That the CEL rules were skipped follows from the other errors.
      if (error.message === RULES_NOT_CHECKED) continue;
      const refusedPath = pathOfError(via.compiled.root, error.field, between);
      const respelled = respelledMember(route, refusedPath, between);
      faults.push({ kind: "invalid", field: fieldOf(via.compiled.root, refusedPath), refusedPath, respelled, error });
    }
    const after = converter.project(between, back);
    const blame = (): "to" | "from" => {
      const { faults: again } = makeTrip(converter, route, after);
      const fails = again.some(({ kind }) => kind === "failed");
      return !fails && isEqual(converter.project(after, there), between) ? first : second;
    };
    const changes = changesBetween(before, after, route);
    return { faults: [...faults, ...changes], blame };
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    return { faults: [...faults, { kind: "failed", field: "", error }], blame: () => first };
  }
}

/** Where the source has both spellings and the target has dropped one, no rule could bring that one back. */
function respelledMember({ start, via }: TripRoute, path: Path, values: Values): string | undefined {
  const value = stringAt(values, ...path);
  const members = listAt(nodeAtPattern(via.compiled.root, path)?.source, "enum");
  if (value === undefined || members.includes(value)) return undefined;
  const letters = (text: string): string => text.toLowerCase().replace(/(?<=\p{L})[-_ ](?=\p{L})/gu, "");
  const member = members.find((each): each is string => typeof each === "string" && letters(each) === letters(value));
  if (member === undefined) return undefined;
  const enums = [...descendants(start.compiled.root)].map(({ node }) => listAt(node.source, "enum"));
  const sources = enums.filter((each) => each.includes(value));
  return sources.length > 0 && !sources.some((each) => each.includes(member)) ? member : undefined;
}

export function hintsOf({ start, via, owner: { conversion } }: TripRoute): Hints {
  // The paths of rules would only crowd out the values that they treat in a special way.
  const rules = conversion.rules.map(({ fields }) =>
    stringifyJson(filterKeys(fields, (key) => VALUE_KEYS.includes(key))),
  );
  return hintsFor([conversion.to ?? "", conversion.from ?? "", ...rules], start.compiled.root, via.compiled.root);
}

/**
 * How much a fault matters. A newer version may say more than an older one: that is kept through edits, and is no
 * loss. It may then also show a value that the older schema would not accept, though never one of the wrong shape.
 */
export function severityOf(route: TripRoute, fault: TripFailure): "error" | "warning" | undefined {
  if (fault.kind === "failed") return "error";
  const isStrict = startsInOlder(route);
  if (fault.kind === "invalid") {
    const hasWrongShape = ["FieldValueTypeInvalid", "FieldValueRequired"].includes(fault.error.reason);
    return isStrict || route.start === route.owner || hasWrongShape ? "error" : "warning";
  }
  if (!isStrict) return undefined;
  return fault.kind === "harmless" ? "warning" : "error";
}
