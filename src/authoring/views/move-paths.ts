import type { Converter, Version } from "../../conversion/types.js";
import {
  ANY_ITEM,
  ANY_KEY,
  formatPattern,
  isWithin,
  nodeAtPattern,
  parsePattern,
  type PathPattern,
} from "../../values/path-pattern.js";
import { findPlace } from "../../view/place.js";
import type { FieldSpec, GroupSpec, ViewSpec } from "../../view/spec.js";

/** A chain of plain selections in CEL, such as `root.backup.enabled`, or else a string, which is left alone. */
const CHAIN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?<![\w.])(root|self)((?:\.[A-Za-z_]\w*\b(?!\s*\())+)/g;

/** What `self` is, in the version that an expression was written for and in the one that it is for now. */
interface Self {
  before: PathPattern;
  after: PathPattern;
}

/**
 * Carries a view over a change of its schema. A path that the version lacks and a neighbouring version has goes where
 * the conversion takes that field. A path that no version has is a typo, and stays for `check` to report.
 */
export class PathMover {
  /** What was moved or removed, for the author to look over. */
  readonly notes = new Set<string>();
  readonly #neighbours: Version[];

  constructor(
    private readonly converter: Converter,
    private readonly version: Version,
  ) {
    // After a bump, the view is a copy of the latest neighbour's.
    this.#neighbours = converter.versions.filter((other) => areNeighbours(version, other)).reverse();
  }

  move({ groups, fields, variants, ...rest }: ViewSpec): ViewSpec {
    const moveAll = (paths: string[]): string[] => [...new Set(paths.flatMap((path) => this.#paths(path)))];
    const movedVariants = Object.entries(variants ?? {}).map(([name, variant]) => {
      const { hide, readOnly } = variant;
      const lists = { ...(hide && { hide: moveAll(hide) }), ...(readOnly && { readOnly: moveAll(readOnly) }) };
      return [name, { ...variant, ...lists }] as const;
    });
    return {
      ...rest,
      ...(groups && { groups: this.#groups(groups) }),
      ...(fields && { fields: this.#fields(fields) }),
      ...(variants && { variants: Object.fromEntries(movedVariants) }),
    };
  }

  /** A field that moves into an object brings that object into its group, unless the object has a group already. */
  #groups(groups: readonly GroupSpec[]): GroupSpec[] {
    const placed = new Set(groups.flatMap(({ fields }) => fields));
    const replacementsOf = (path: string): string[] => {
      const moved = this.#moved(path);
      if (moved === undefined) return [path];
      const tops = moved.map((pattern) => formatPattern(pattern.slice(0, 1)));
      const fresh = [...new Set(tops)].filter((top) => !placed.has(top));
      for (const top of fresh) placed.add(top);
      return fresh;
    };
    return groups.flatMap((group) => {
      const fields = group.fields.flatMap(replacementsOf);
      if (fields.length === 0 && group.fields.length > 0) return [];
      const showIf = group.showIf && this.#expression(group.showIf, { before: [], after: [] });
      return [{ ...group, fields, ...(showIf && { showIf }) }];
    });
  }

  #fields(fields: Record<string, FieldSpec>): Record<string, FieldSpec> {
    const moved = new Map<string, FieldSpec>();
    for (const [path, field] of Object.entries(fields)) {
      for (const newPath of this.#paths(path)) {
        const places = { before: parsePattern(path) ?? [], after: parsePattern(newPath) ?? [] };
        const earlier = moved.get(newPath);
        // What the author wrote under the new path wins over what moves there.
        const own = this.#field(field, places);
        moved.set(newPath, newPath === path ? { ...earlier, ...own } : { ...own, ...earlier });
      }
    }
    return Object.fromEntries(moved);
  }

  #field(field: FieldSpec, { before, after }: Self): FieldSpec {
    const holderOf = (pattern: PathPattern): PathPattern =>
      typeof pattern.at(-1) === "string" ? pattern.slice(0, -1) : pattern;
    const siblingKeys = (key: string): string[] =>
      (this.#moved(formatPattern([...before, key])) ?? [[...after, key]]).flatMap((pattern) => {
        const newKey = isWithin(pattern, after) ? pattern[after.length] : undefined;
        return typeof newKey === "string" ? [newKey] : [];
      });
    const { order, options, showIf, itemTitle } = field;
    const from = options?.from && (this.#paths(options.from)[0] ?? options.from);
    return {
      ...field,
      ...(order && { order: [...new Set(order.flatMap(siblingKeys))] }),
      ...(from && { options: { ...options, from } }),
      ...(showIf && { showIf: this.#expression(showIf, { before: holderOf(before), after: holderOf(after) }) }),
      ...(itemTitle && { itemTitle: this.#expression(itemTitle, this.#itemsOf({ before, after })) }),
    };
  }

  #itemsOf({ before, after }: Self): Self {
    const itemsIn = (versions: readonly Version[], pattern: PathPattern): PathPattern => {
      const isList = versions.some(({ compiled }) => nodeAtPattern(compiled.root, pattern)?.items !== undefined);
      return [...pattern, isList ? ANY_ITEM : ANY_KEY];
    };
    return { before: itemsIn(this.#neighbours, before), after: itemsIn([this.version], after) };
  }

  /** Rewrites the chains of selections that have one plain counterpart. `check` reports any that are left. */
  #expression(source: string, self: Self): string {
    return source.replace(CHAIN, (text, variable: string | undefined, selections: string) => {
      if (variable === undefined) return text;
      const keys = selections.slice(1).split(".");
      const { before, after } = variable === "self" ? self : { before: [], after: [] };
      if (this.#exists(this.version, formatPattern([...after, ...keys]))) return text;
      const [moved, another] = this.#moved(formatPattern([...before, ...keys])) ?? [];
      if (moved === undefined || another !== undefined) return text;
      const chain = isWithin(moved, after) ? [variable, ...moved.slice(after.length)] : ["root", ...moved];
      return chain.every((step) => typeof step === "string" && /^\w+$/.test(step)) ? chain.join(".") : text;
    });
  }

  #paths(path: string): string[] {
    return this.#moved(path)?.map(formatPattern) ?? [path];
  }

  /** Nothing for a path that is to stay as it is, and an empty list for a field that is gone. */
  #moved(path: string): PathPattern[] | undefined {
    const pattern = parsePattern(path);
    if (pattern === undefined || this.#exists(this.version, path)) return undefined;
    const origin = this.#neighbours.find((neighbour) => this.#exists(neighbour, path));
    if (origin === undefined) return undefined;
    const { name } = this.version;
    const mapping = this.converter.mapping({ from: origin.name, to: name });
    const moved = mapping.fields(pattern).filter((candidate) => this.#exists(this.version, formatPattern(candidate)));
    const outcome =
      moved.length === 0 ? `has no counterpart in ${name}` : `is now ${moved.map(formatPattern).join(" and ")}`;
    this.notes.add(`${path} ${outcome}`);
    return moved;
  }

  #exists({ compiled }: Version, path: string): boolean {
    return typeof findPlace(compiled.root, path) !== "string";
  }
}

/** Whether one conversion lies between two versions. */
export function areNeighbours(left: Version, right: Version): boolean {
  return left.target === right.name || right.target === left.name;
}
