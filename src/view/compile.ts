import { CompileError } from "../cel/errors.js";
import type { SchemaNode } from "../schema/types.js";
import { locateOffset } from "../errors/errors.js";
import { type Path, stringsAt } from "../values/path.js";
import { didYouMean } from "../errors/did-you-mean.js";
import { compileCondition, compileTitle } from "./expression.js";
import { findPlace } from "./place.js";
import type { FieldSpec, GroupSpec, ViewSpec } from "./spec.js";
import type { FieldView, ViewGroup, ViewPlace, Variant, View, ViewProblem } from "./types.js";
import { holdsPassword, isPassword, passwordSelectedBy, widgetTypeProblem } from "./widgets.js";

/**
 * Compiles a view against its version's schema. It never fails: whatever is wrong is left out of the view and is
 * among the problems, so a form still shows every field.
 */
export function compileView(spec: ViewSpec, root: SchemaNode): { view: View; problems: ViewProblem[] } {
  const compiler = new ViewCompiler(root);
  const view = {
    groups: (spec.groups ?? []).map((group, index) => compiler.group(group, ["groups", index])),
    fields: compiler.fields(spec.fields ?? {}),
    variants: compiler.variants(spec.variants ?? {}),
  };
  return { view, problems: [...compiler.problems, ...exposedPasswords(view)] };
}

class ViewCompiler {
  readonly problems: ViewProblem[] = [];
  /** The title of the group that each top-level field is in. */
  readonly #groupOf = new Map<string, string>();

  constructor(private readonly root: SchemaNode) {}

  group({ title, description, collapsed = false, showIf, fields }: GroupSpec, at: Path): ViewGroup {
    const keys = fields.flatMap((path, index) => this.#groupMember(path, title, [...at, "fields", index]) ?? []);
    const scope = { root: this.root, self: this.root };
    const condition = this.#expression(showIf, [...at, "showIf"], (source) => compileCondition(source, scope));
    return { title, description, collapsed, showIf: condition, fields: keys };
  }

  fields(specs: Record<string, FieldSpec>): Map<SchemaNode, FieldView> {
    const fields = new Map<SchemaNode, FieldView>();
    for (const [path, spec] of Object.entries(specs)) {
      const place = this.#place(path, ["fields", path]);
      if (place === undefined) continue;
      const earlier = fields.get(place.node);
      if (earlier) this.#report(["fields", path], `${path} is the same field as ${earlier.path}`);
      else fields.set(place.node, this.#field(path, spec, place));
    }
    return fields;
  }

  variants(specs: NonNullable<ViewSpec["variants"]>): Map<string, Variant> {
    const variants = new Map<string, Variant>();
    for (const [name, { hide = [], readOnly = [] }] of Object.entries(specs)) {
      const hidden = hide.flatMap((path, index) => this.#hidden(path, ["variants", name, "hide", index]) ?? []);
      const locked = readOnly.flatMap(
        (path, index) => this.#place(path, ["variants", name, "readOnly", index])?.node ?? [],
      );
      variants.set(name, { hide: new Set(hidden), readOnly: new Set(locked) });
    }
    return variants;
  }

  #groupMember(path: string, title: string, at: Path): string | undefined {
    const place = this.#place(path, at);
    if (place === undefined) return undefined;
    if (place.parent !== this.root || place.key === undefined) {
      return this.#report(at, `a group holds top-level fields, and ${path} is not one`);
    }
    const other = this.#groupOf.get(place.key);
    if (other !== undefined) return this.#report(at, `${path} is already in the group ${JSON.stringify(other)}`);
    this.#groupOf.set(place.key, title);
    return place.key;
  }

  #field(path: string, spec: FieldSpec, place: ViewPlace): FieldView {
    const { root } = this;
    const { node } = place;
    const at = (...keys: Path): Path => ["fields", path, ...keys];
    const widgetProblem = spec.widget === undefined ? undefined : widgetTypeProblem(spec.widget, node);
    if (widgetProblem !== undefined) this.#report(at("widget"), `${path}: ${widgetProblem}`);

    const item = node.items ?? node.additional;
    if (spec.itemTitle !== undefined && item === undefined) {
      this.#report(at("itemTitle"), `itemTitle is for a list or a map, and ${path} is neither`);
    }
    // In `showIf`, `self` is the object that has the field. An item of a list or a map has no such object, and is `self`.
    const holder = place.key === undefined ? node : place.parent;
    const from = spec.options?.from;
    return {
      ...place,
      path,
      title: spec.title,
      order: (spec.order ?? []).filter((key, index) => this.#hasField(place, key, at("order", index))),
      widget: widgetProblem === undefined ? spec.widget : undefined,
      optionSource: spec.options?.source,
      optionsFrom: from === undefined ? undefined : this.#suggestionSource(from, at("options", "from")),
      itemTitle:
        item && this.#expression(spec.itemTitle, at("itemTitle"), (text) => compileTitle(text, { root, self: item })),
      showIf: this.#expression(spec.showIf, at("showIf"), (text) => compileCondition(text, { root, self: holder })),
    };
  }

  #hasField({ node }: ViewPlace, key: string, at: Path): boolean {
    if (node.properties.has(key)) return true;
    this.#report(at, `order names ${key}, which is no field of this object${didYouMean(key, node.properties.keys())}`);
    return false;
  }

  #suggestionSource(path: string, at: Path): ViewPlace | undefined {
    const place = this.#place(path, at);
    if (place === undefined) return undefined;
    const isScalar = place.node.type !== "object" && place.node.type !== "array";
    if (isScalar || place.node === place.parent.additional) return place;
    return this.#report(at, `${path} is no source of options; name scalars, as users[].name does, or keys: users.*`);
  }

  #hidden(path: string, at: Path): SchemaNode | undefined {
    const place = this.#place(path, at);
    if (place === undefined) return undefined;
    const { node, parent, key } = place;
    const isRequired = key !== undefined && stringsAt(parent.source, "required").includes(key);
    if (!isRequired || node.default !== undefined) return node;
    return this.#report(at, `${path} is required and has no default, so a form that hides it cannot be saved`);
  }

  #place(path: string, at: Path): ViewPlace | undefined {
    const found = findPlace(this.root, path);
    return typeof found === "string" ? this.#report(at, found) : found;
  }

  #expression<T>(source: string | undefined, at: Path, compile: (source: string) => T): T | undefined {
    if (source === undefined) return undefined;
    try {
      return compile(source);
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      this.problems.push({ at, within: locateOffset(source, error.offset), message: `${at.at(-1)}: ${error.message}` });
      return undefined;
    }
  }

  #report(at: Path, message: string): undefined {
    this.problems.push({ at, message });
    return undefined;
  }
}

/** The ways in which a view would show in clear what it calls a password. */
function* exposedPasswords(view: View): Generator<ViewProblem> {
  for (const { path, node, widget, itemTitle, optionsFrom } of view.fields.values()) {
    const read = itemTitle && passwordSelectedBy(view, itemTitle);
    if (read) yield { at: ["fields", path, "itemTitle"], message: `itemTitle reads the password ${read.path}` };
    if (optionsFrom && isPassword(view, optionsFrom.node)) {
      yield { at: ["fields", path, "options", "from"], message: "options.from would suggest passwords" };
    }
    if (widget === "yaml" && holdsPassword(view, node)) {
      yield { at: ["fields", path, "widget"], message: `the widget yaml would show the passwords in ${path}` };
    }
  }
}
