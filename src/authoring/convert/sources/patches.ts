import { helmDifference } from "../../../conversion/chart/merge.js";
import { differences } from "../../../values/differences.js";
import { isWithin } from "../../../values/path-pattern.js";
import { type Path, stringAt, valueAt, withValueAt } from "../../../values/path.js";
import { isEqual, isMap, type Value, type Values } from "../../../values/value.js";
import type { Moves } from "../../files/yaml-rewriter.js";
import type { DocumentPlace } from "../draft.js";
import { leafValuesOf } from "../paths.js";
import type { ReleasePlan } from "../plan.js";
import { withStated } from "../values/layers.js";
import { withMergePatch } from "../values/merge.js";
import type { KustomizePatch } from "./kustomize.js";

const VALUES = "/spec/values";

/** What a Kustomize patch does to the `spec.values` of a HelmRelease. */
export interface ValuesPatch {
  /** The part of it that does so. */
  place: DocumentPlace;
  /** Gives nothing for a patch that we cannot follow. */
  apply(values: Values): Values | undefined;
  /** Plans the patch that makes `goal` of `below`, both converted. `old` is what it was applied to before. */
  rewrite(step: { old: Values; below: Values; goal: Values; moves: Moves }, plan: ReleasePlan): void;
}

/** Gives nothing for a patch that leaves the values alone, and a reason for one that we cannot convert. */
export function readPatch({ body }: KustomizePatch): ValuesPatch | string | undefined {
  if (body === undefined) return "this patch is not among the files, or is not YAML";
  const changesSources = "this patch changes valuesFrom; convert the output of `kustomize build` to see what it needs";
  if (!Array.isArray(body.value)) {
    if (body.at("spec", "valuesFrom").value !== undefined) return changesSources;
    return body.at("spec", "values").value === undefined ? undefined : mergePatch(body.at("spec", "values"));
  }
  const pointers = body.value.flatMap((operation) => [stringAt(operation, "path"), stringAt(operation, "from")]);
  if (pointers.some((pointer) => pointer === "/spec" || pointer?.startsWith(`${VALUES}From`))) return changesSources;
  return pointers.some(isInValues) ? jsonPatch(body) : undefined;
}

/** The entries that a patch puts into `valuesFrom`. */
export function valuesFromOf(patch: DocumentPlace): DocumentPlace[] {
  const added = patch.items.flatMap((operation) => {
    const value = operation.at("value");
    if (!operation.at("path").string?.startsWith(`${VALUES}From`)) return [];
    return isMap(value.value) ? [value] : value.items;
  });
  return [...patch.at("spec", "valuesFrom").items, ...added];
}

function mergePatch(place: DocumentPlace): ValuesPatch {
  const written = place.value;
  return {
    place,
    apply(values) {
      const hasDirective = leafValuesOf(written ?? null).some(({ path }) => path.at(-1) === "$patch");
      return isMap(written) && !hasDirective ? withMergePatch(values, written) : undefined;
    },
    rewrite({ below, goal, moves }, plan) {
      if (!isMap(written) || isEqual(withMergePatch(below, written), goal)) return plan.change(place, written);
      const patch = withStated(helmDifference(below, goal), { goal, written, moves });
      if (isEqual(withMergePatch(below, patch), goal)) plan.change(place, patch, moves);
      else plan.holdBack(place, "the converted values need a null, which in a patch would remove its key instead");
    },
  };
}

function jsonPatch(place: DocumentPlace): ValuesPatch {
  const operations = place.items.map(({ value }) => value ?? null);
  const isOwn = (operation: Value): boolean => isInValues(stringAt(operation, "path"));
  const apply = (values: Values): Values | undefined =>
    operations.reduce<Values | undefined>((result, operation) => {
      if (isInValues(stringAt(operation, "from"))) return undefined;
      return result && isOwn(operation) ? applyOperation(result, operation) : result;
    }, values);

  return {
    place,
    apply,
    rewrite({ old, below, goal, moves }, plan) {
      if (isEqual(apply(below), goal)) return plan.change(place, operations);
      const changed = isEqual(below, {}) ? [[]] : differences(below, goal);
      const stated = operations
        .filter(isOwn)
        .map((operation) => moves(pathIn(old, stringAt(operation, "path") ?? "")) ?? [])
        .filter((path) => valueAt(goal, ...path) !== undefined)
        .filter((path) => !changed.some((other) => isWithin(path, other) || isWithin(other, path)));
      const own = [...changed, ...stated].map((path) => operationFor(path, { below, goal }));
      const first = operations.findIndex(isOwn);
      // The new operations all stand where the first one on the values stood.
      const rewritten = operations.flatMap((operation, index) => {
        if (index === first) return own;
        return isOwn(operation) ? [] : [operation];
      });
      plan.change(place, rewritten);
    },
  };
}

function isInValues(pointer: string | undefined): boolean {
  return pointer === VALUES || (pointer?.startsWith(`${VALUES}/`) ?? false);
}

/** Whether a step of a pointer is an index depends on the values. `-` is the place after a list's last item. */
function pathIn(values: Values, pointer: string): Path {
  const path: (string | number)[] = [];
  for (const escaped of pointer.slice(VALUES.length).split("/").slice(1)) {
    const parent = valueAt(values, ...path);
    const key = escaped.replaceAll("~1", "/").replaceAll("~0", "~");
    if (Array.isArray(parent)) path.push(key === "-" ? parent.length : Number(key));
    else path.push(key);
  }
  return path;
}

function applyOperation(values: Values, operation: Value): Values | undefined {
  const op = stringAt(operation, "op");
  const value = valueAt(operation, "value") ?? null;
  const path = pathIn(values, stringAt(operation, "path") ?? "");
  const parentPath = path.slice(0, -1);
  const step = path.at(-1);
  const parent = valueAt(values, ...parentPath);
  if (step === undefined) {
    if (op === "remove") return {};
    return (op === "add" || op === "replace") && isMap(value) ? value : undefined;
  }
  if (op === "add" && typeof step === "number" && Array.isArray(parent)) {
    return withValueAt(values, parentPath, parent.toSpliced(step, 0, value));
  }
  const exists = valueAt(values, ...path) !== undefined;
  // Kustomize lets `replace` add a key.
  if (op === "add" || op === "replace") return exists || isMap(parent) ? withValueAt(values, path, value) : undefined;
  return op === "remove" && exists ? withValueAt(values, path, undefined) : undefined;
}

function operationFor(path: Path, { below, goal }: Record<"below" | "goal", Values>): Values {
  const steps = path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`);
  const pointer = VALUES + steps.join("");
  const value = valueAt(goal, ...path);
  if (value === undefined) return { op: "remove", path: pointer };
  const isNew = path.length === 0 || valueAt(below, ...path) === undefined;
  return { op: isNew ? "add" : "replace", path: pointer, value };
}
