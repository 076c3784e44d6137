import type { SchemaNode, SchemaOptions } from "../schema/types.js";
import { withoutKeywords } from "../schema/without-keywords.js";
import { shapeOfKey } from "../values/shape.js";
import { filterKeys, getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../values/value.js";
import { matchProjected } from "./edits/match-items.js";
import type { FieldSet } from "./ownership/field-set.js";
import { translateFields } from "./ownership/translate.js";
import type { Overlay, Overlays } from "./preserved.js";
import { normalize, unlessTemplateFails } from "./step.js";
import type { Version, VersionSource } from "./types.js";
import { VersionTree } from "./version-tree.js";
import { Views } from "./views.js";

/** How the schemas of a CRD are read: as kube-apiserver does, and as those of whole objects. */
export const OBJECT_SCHEMAS: SchemaOptions = { dialect: "crd", rootField: "" };

/** A custom resource without `apiVersion`, `kind` and `metadata`, and what its version cannot express. */
export interface Content {
  values: Values;
  overlays: Overlays;
}

/** Converts the objects of a CRD as a conversion webhook must: with no validation, and partial ones too. */
export class ObjectConverter {
  readonly #tree: VersionTree;
  readonly #sources: readonly VersionSource[];
  #bareTree: VersionTree | undefined;

  constructor(sources: readonly VersionSource[]) {
    this.#sources = sources;
    this.#tree = new VersionTree(sources, OBJECT_SCHEMAS);
  }

  convert(content: Content, route: { from: string; to: string }): Content {
    const [from, to] = [this.#tree.get(route.from), this.#tree.get(route.to)];
    if (from === to || (content.overlays.size === 0 && Object.values(content.values).every(isBlank))) return content;

    const views = Views.open(this.#tree, { version: from, ...content });
    const converted = this.#withBlanksKept(content.values, views.storeAs(to), { from, to });
    // kube-apiserver defaults every object that it stores or serves. One that lacks defaults is part of an apply.
    if (isEqual(views.spec(from), content.values)) return converted;
    const bare = this.#projectBare(content.values, route);
    if (bare === undefined) return converted;
    const full = this.#tree.project(views.spec(from), from, to);
    return { ...converted, values: withoutInvented(converted.values, { full, bare }, to.compiled.root) };
  }

  /** The fields of `route.to` that come from some fields of `route.from`, given the object's content in each. */
  translate(fields: FieldSet, values: { from: Values; to: Values }, route: { from: string; to: string }): FieldSet {
    const [from, to] = [this.#tree.get(route.from), this.#tree.get(route.to)];
    return translateFields(fields, {
      from: { values: values.from, node: from.compiled.root },
      to: { values: values.to, node: to.compiled.root },
      projectBare: (part) => this.#projectBare(part, route),
      project: (whole) => unlessTemplateFails(() => this.#tree.project(normalize(from, whole), from, to)),
    });
  }

  /** What the templates make of values when no default is applied, if they accept them so. */
  #projectBare(values: Values, route: { from: string; to: string }): Values | undefined {
    const withoutDefaults = (source: VersionSource): VersionSource => ({
      ...source,
      schema: withoutKeywords(source.schema, ["default"]),
    });
    const tree = (this.#bareTree ??= new VersionTree(this.#sources.map(withoutDefaults), OBJECT_SCHEMAS));
    const [from, to] = [tree.get(route.from), tree.get(route.to)];
    return unlessTemplateFails(() => tree.project(normalize(from, values), from, to));
  }

  /** A top-level field that was absent or empty stays so, unless something from another field has moved into it. */
  #withBlanksKept(input: Values, output: Content, { from, to }: { from: Version; to: Version }): Content {
    const touched = Object.keys(output.values);
    for (const { keys } of output.overlays.values()) touched.push(...Object.keys(keys));
    const blanks = touched.filter((key) => isBlank(getOwn(input, key)));
    if (blanks.length === 0) return output;
    const skeleton = filterKeys(input, (key) => isBlank(input[key]));
    const invented = unlessTemplateFails(() =>
      Views.open(this.#tree, { version: from, values: skeleton, overlays: new Map() }).storeAs(to),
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

function isBlank(value: Value | undefined): boolean {
  return value === undefined || (isMap(value) && Object.keys(value).length === 0);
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
