import type { SchemaNode } from "../../schema/types.js";
import type { Value } from "../../values/value.js";
import { fromParts, type FieldSet, listParts, type Part, partsOf } from "./field-set.js";

/** Lays an applied value over a live one, by the list and map types of the schema. It removes no part. */
export function mergeApplied(live: Value | undefined, applied: Value, node: SchemaNode | undefined): Value {
  const old = listParts(live, node);
  const fresh = partsOf(applied, node);
  // To Kubernetes, a null in the place of a map or a list is one with nothing in it.
  if (applied === null && node?.type !== undefined && old !== undefined && old.length > 0) return live ?? null;
  if (old === undefined || fresh === undefined || Array.isArray(live) !== Array.isArray(applied)) return applied;

  const liveParts = new Map(old);
  const merged = new Map<string, Part>();
  for (const [step, part] of fresh) {
    merged.set(step, { ...part, value: mergeApplied(liveParts.get(step)?.value, part.value, part.node) });
  }
  return fromParts(
    applied,
    Array.isArray(applied) ? orderMergedItems(old, merged) : [...new Map([...old, ...merged]).values()],
  );
}

/**
 * Applied items come in their own order. The other live items keep theirs, each ahead of the live item that it
 * preceded: `a x b` with `a b c` applied gives `a x b c`. See `visitListItems` in
 * https://github.com/kubernetes-sigs/structured-merge-diff/blob/master/typed/merge.go
 */
function orderMergedItems(live: readonly [string, Part][], applied: ReadonlyMap<string, Part>): Part[] {
  const places = new Map(live.map(([step], place) => [step, place]));
  // The live places of the applied items that are still to come, with the next one last.
  const shared = [...applied.keys()].flatMap((step) => places.get(step) ?? []).reverse();
  const items: Part[] = [];
  let next = 0;
  const passOthers = (until: number): void => {
    for (const [step, part] of live.slice(next, until)) if (!applied.has(step)) items.push(part);
    next = until;
  };
  for (const [step, part] of applied) {
    const anchor = shared.at(-1) ?? -1;
    passOthers(anchor < next ? live.length : anchor);
    items.push(part);
    if (places.has(step)) shared.pop();
  }
  passOthers(live.length);
  return items;
}

/**
 * A value in which the members of a set are as in `source`, and gone where `source` lacks them. A map or a list that
 * loses its last part goes back to its default, if it has one.
 */
export function replaceFields(
  value: Value,
  { fields, source }: { fields: FieldSet; source?: Value | undefined },
  node: SchemaNode | undefined,
): Value {
  const parts = listParts(value, node);
  if (parts === undefined) return value;
  const replacements = partsOf(source, node);
  const kept = parts.flatMap(([step, part]) => {
    const inner = fields.children.get(step);
    const replacement = replacements?.get(step);
    if (inner === undefined) return [part];
    if (inner.isMember) return replacement ?? [];
    return [{ ...part, value: replaceFields(part.value, { fields: inner, source: replacement?.value }, part.node) }];
  });
  const present = new Set(parts.map(([step]) => step));
  const added = [...(replacements ?? [])].filter(([step]) => !present.has(step) && fields.children.get(step)?.isMember);
  const result = [...kept, ...added.map(([, part]) => part)];
  const isEmptied = result.length === 0 && parts.length > 0;
  return (isEmptied ? node?.default : undefined) ?? fromParts(value, result);
}
