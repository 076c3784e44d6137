import type { SchemaNode, SchemaOptions } from "../schema/types.js";
import { formatPattern, patternOf } from "../values/path-pattern.js";
import { shapeOfKey } from "../values/shape.js";
import { filterKeys, getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../values/value.js";
import { type DirectConversion, directConversion } from "./direct-conversion.js";
import { matchProjected } from "./edits/match-items.js";
import { mappingOf } from "./mapping.js";
import { followFields } from "./ownership/follow.js";
import type { FieldSet } from "./ownership/field-set.js";
import { translateFields } from "./ownership/translate.js";
import type { Overlay, Overlays } from "./preserved.js";
import { normalize, unlessConversionFails } from "./step.js";
import type { Route, Version, VersionSource } from "./types.js";
import { VersionTree } from "./version-tree.js";
import { Specs } from "./specs.js";

/** How the schemas of a CRD are read: as kube-apiserver does, and as those of whole objects. */
export const OBJECT_SCHEMAS: SchemaOptions = { dialect: "crd", rootField: "" };

/** A custom resource without `apiVersion`, `kind` and most of `metadata`, and what its version cannot express. */
export interface Content {
  values: Values;
  overlays: Overlays;
}

/** Converts the objects of a CRD as a conversion webhook must: with no validation, and partial ones too. */
export class ObjectConverter {
  readonly #tree: VersionTree;
  readonly #direct = new Map<Version, Map<Version, DirectConversion>>();

  constructor(sources: readonly VersionSource[]) {
    this.#tree = new VersionTree(sources, OBJECT_SCHEMAS);
  }

  /** Whether `Content.values` must hold `metadata`, as `convertibleMetadata` gives it. */
  get usesMetadata(): boolean {
    return this.#tree.usesMetadata;
  }

  /** `onUnplaced` is told of each list in which a hidden value went to no item, because it is open whose it is. */
  convert(content: Content, route: Route, onUnplaced?: (list: string) => void): Content {
    const from = this.#tree.get(route.from);
    const to = this.#tree.get(route.to);
    if (from === to || (content.overlays.size === 0 && hasNoContent(content.values))) return content;

    const direct = content.overlays.size === 0 ? this.#convertDirectly(content.values, from, to) : undefined;
    if (direct) return { values: direct, overlays: content.overlays };

    const specs = Specs.open(this.#tree, { version: from, values: content.values, overlays: content.overlays });
    const converted = this.#withBlanksKept(content.values, specs.storeAs(to), { from, to });
    for (const { version, path } of specs.unplaced) onUnplaced?.(formatPattern(patternOf(version.compiled.root, path)));
    // kube-apiserver defaults every object that it stores or serves. One that lacks defaults is part of an apply.
    if (isEqual(specs.get(from), content.values)) return converted;
    const bare = this.#tree.projectBare(content.values, from, to);
    if (bare === undefined) return converted;
    const full = this.#tree.project(specs.get(from), from, to);
    return { ...converted, values: withoutInvented(converted.values, { full, bare }, to.compiled.root) };
  }

  /** The fields of `route.to` that come from some fields of `route.from`, given the object's content in each. */
  translate(fields: FieldSet, values: { from: Values; to: Values }, route: Route): FieldSet {
    const from = this.#tree.get(route.from);
    const to = this.#tree.get(route.to);
    const sides = {
      from: { values: values.from, node: from.compiled.root },
      to: { values: values.to, node: to.compiled.root },
    };
    const mapping = mappingOf(this.#tree.steps(from, to));
    if (mapping.isExact) {
      const projected = this.#tree.project(normalize(from, values.from), from, to);
      return followFields(fields, { ...sides, places: mapping.places(values.from), projected });
    }
    return translateFields(fields, {
      ...sides,
      projectBare: (part) => this.#tree.projectBare(part, from, to),
      project: (whole) => unlessConversionFails(() => this.#tree.project(normalize(from, whole), from, to)),
    });
  }

  #convertDirectly(values: Values, from: Version, to: Version): Values | undefined {
    const fromHere = this.#direct.get(from) ?? new Map<Version, DirectConversion>();
    let convert = fromHere.get(to);
    if (convert === undefined) {
      convert = directConversion(this.#tree, from, to);
      this.#direct.set(from, fromHere.set(to, convert));
    }
    const converted = convert(values);
    // What lands in a blank top-level field may have to stay out of it.
    for (const key in converted) {
      const before = getOwn(values, key);
      if (isAbsentOrEmpty(before) && !isEqual(before, converted[key])) return undefined;
    }
    return converted;
  }

  /**
   * A top-level field that was absent or empty stays so, unless something from another field has moved into it. An
   * object without a `status` must not get one from the defaults or constants of a conversion.
   */
  #withBlanksKept(input: Values, output: Content, { from, to }: { from: Version; to: Version }): Content {
    const touched = Object.keys(output.values);
    for (const { keys } of output.overlays.values()) touched.push(...Object.keys(keys));
    const blanks = touched.filter((key) => isAbsentOrEmpty(getOwn(input, key)));
    if (blanks.length === 0) return output;
    const skeleton = filterKeys(input, (key) => isAbsentOrEmpty(input[key]));
    const invented = unlessConversionFails(() =>
      Specs.open(this.#tree, { version: from, values: skeleton, overlays: new Map() }).storeAs(to),
    );

    const values = { ...output.values };
    for (const key of blanks.filter((blank) => isEqual(getOwn(values, blank), getOwn(invented?.values ?? {}, blank)))) {
      if (Object.hasOwn(input, key) && Object.hasOwn(values, key)) setOwn(values, key, {});
      else delete values[key];
    }
    const overlays = new Map<string, Overlay>();
    for (const [name, overlay] of output.overlays) {
      const usual = invented?.overlays.get(name)?.keys ?? {};
      const keys = Object.entries(overlay.keys).filter(
        ([key, patch]) => !blanks.includes(key) || !isEqual(patch, getOwn(usual, key)),
      );
      if (keys.length > 0) overlays.set(name, { ...overlay, keys: Object.fromEntries(keys) });
    }
    return { values, overlays };
  }
}

function isAbsentOrEmpty(value: Value | undefined): boolean {
  return value === undefined || (isMap(value) && Object.keys(value).length === 0);
}

function hasNoContent(values: Values): boolean {
  for (const key in values) if (key !== "metadata" && !isAbsentOrEmpty(values[key])) return false;
  return true;
}

/**
 * Takes out the fields that are there only because of defaults: those that the `full` projection has and the `bare` one
 * lacks. Server-side apply would take them for fields that are still set, and never remove their old values.
 */
function withoutInvented(values: Values, { full, bare }: { full: Values; bare: Values }, node?: SchemaNode): Values {
  const result: Values = {};
  for (const [key, value] of Object.entries(values)) {
    const projections = { full: getOwn(full, key), bare: getOwn(bare, key) };
    if (projections.bare === undefined && isEqual(value, projections.full)) continue;
    setOwn(result, key, withoutInventedIn(value, projections, shapeOfKey(node, key)));
  }
  return result;
}

function withoutInventedIn(
  value: Value,
  { full, bare }: Record<"full" | "bare", Value | undefined>,
  node?: SchemaNode,
): Value {
  if (isMap(value) && isMap(full)) return withoutInvented(value, { full, bare: isMap(bare) ? bare : {} }, node);
  if (!Array.isArray(value) || !Array.isArray(full) || !Array.isArray(bare) || full.length !== bare.length)
    return value;
  const matches = matchProjected(value, full, node);
  return value.map((item, index) => {
    const match = matches[index] ?? -1;
    return withoutInventedIn(item, { full: full[match], bare: bare[match] }, node?.items);
  });
}
