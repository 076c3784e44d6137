import { isCoveredBy } from "../../../conversion/losses.js";
import type { Converter, Loss, Version } from "../../../conversion/types.js";
import { differences } from "../../../values/differences.js";
import { CozyschemaError, type FieldError } from "../../../values/errors.js";
import { canonicalJson } from "../../../values/json.js";
import { type Path, valueAt } from "../../../values/path.js";
import { isEqual, isMap, type Value, type Values } from "../../../values/value.js";
import { fieldOf, nodeAtPath, pathOfError } from "../../fields.js";

/** From one version to its neighbour and back. `owner` is the one of the two that declares the conversion. */
export interface Route {
  start: Version;
  via: Version;
  owner: Version;
}

export interface Change {
  /** `harmless` is an empty object that goes or comes, or a default that is spelled out. */
  kind: "dropped" | "added" | "changed" | "reordered" | "harmless";
  field: string;
  path: Path;
  before: Value | undefined;
  after: Value | undefined;
}

export type Fault =
  | Change
  | { kind: "failed"; field: ""; error: CozyschemaError }
  | { kind: "invalid"; field: string; error: FieldError };

export interface Trip {
  faults: Fault[];
  /** The direction that is to blame for the changes: the first if it made different values alike. */
  blame: () => "to" | "from";
}

/** Takes values there and back through the templates alone, with nothing preserved to cover for them. */
export function makeTrip(converter: Converter, { start, via, owner }: Route, input: Values): Trip {
  const there = { from: start.name, to: via.name };
  const [first, second] = owner === start ? (["to", "from"] as const) : (["from", "to"] as const);
  const faults: Fault[] = [];
  try {
    const before = converter.project(input, { from: start.name, to: start.name });
    const between = converter.project(before, there);
    for (const error of via.compiled.validate(between)) {
      const { root } = via.compiled;
      faults.push({ kind: "invalid", field: fieldOf(root, pathOfError(root, error.field, between)), error });
    }
    const after = converter.project(between, { from: via.name, to: start.name });
    const blame = (): "to" | "from" => {
      const { faults: again } = makeTrip(converter, { start, via, owner }, after);
      const fails = again.some(({ kind }) => kind === "failed");
      return !fails && isEqual(converter.project(after, there), between) ? first : second;
    };
    return { faults: [...faults, ...changesBetween(start, before, after)], blame };
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    return { faults: [...faults, { kind: "failed", field: "", error }], blame: () => first };
  }
}

function changesBetween(version: Version, input: Values, output: Values): Change[] {
  const { root } = version.compiled;
  const changes = new Map<string, Change>();
  for (const deepest of differences(input, output)) {
    const depth = deepest.findIndex((step, index) => {
      const list = deepest.slice(0, index);
      return typeof step === "number" && isReordered(valueAt(input, ...list), valueAt(output, ...list));
    });
    const path = depth < 0 ? deepest : deepest.slice(0, depth);
    const [before, after] = [valueAt(input, ...path), valueAt(output, ...path)];
    const node = nodeAtPath(root, path);
    const isEmptyObject = isEqual(before ?? after, {}) && (node?.properties.size ?? 0) > 0;
    const isParentDefault = isEqual(after, valueAt(nodeAtPath(root, path.slice(0, -1))?.default, ...path.slice(-1)));
    let kind: Change["kind"] = depth < 0 ? "changed" : "reordered";
    if (after === undefined) kind = isEmptyObject ? "harmless" : "dropped";
    if (before === undefined) kind = isEmptyObject || isParentDefault ? "harmless" : "added";
    changes.set(canonicalJson([...path]), { kind, field: fieldOf(root, path), path, before, after });
  }
  return [...changes.values()];
}

function isReordered(before: Value | undefined, after: Value | undefined): boolean {
  const sorted = (list: Value[]): string[] => list.map(canonicalJson).sort();
  return Array.isArray(before) && Array.isArray(after) && isEqual(sorted(before), sorted(after));
}

/** The declared losses that together account for a change. There are none if any part of it is undeclared. */
export function lossesCovering(
  losses: readonly Loss[],
  { path, before, after }: Omit<Change, "kind" | "field">,
): Loss[] {
  const whole = losses.filter((loss) => isCoveredBy(loss, Array.isArray(before) ? [...path, 0] : path));
  if (whole.length > 0 || after !== undefined || !isMap(before)) return whole;
  const parts = Object.entries(before).map(([key, value]) =>
    lossesCovering(losses, { path: [...path, key], before: value, after }),
  );
  return parts.every((part) => part.length > 0) ? parts.flat() : [];
}
