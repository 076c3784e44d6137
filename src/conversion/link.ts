import { CozyschemaError } from "../errors/errors.js";
import { isIdentical } from "../values/item-ids.js";
import { listAt } from "../values/path.js";
import { ANY_ITEM, expandPattern, formatPattern, type PathPattern } from "../values/path-pattern.js";
import { isEqual, type Value, type Values } from "../values/value.js";
import { normalizeKeepingDeleted } from "./chart/defaults.js";
import { disagreements } from "./edits/agreement.js";
import { applyEdit } from "./edits/apply-edit.js";
import { applyPatch } from "./edits/apply-patch.js";
import type { Edit } from "./edits/edit.js";
import { fewestChanges, type FewestChanges, type ChangeSearch } from "./edits/fewest-changes.js";
import { makePatch } from "./edits/make-patch.js";
import { madeUpTest } from "./edits/numbered-names.js";
import { type Change, changesOf, type LocatedChange } from "./edits/patch.js";
import { withEmptyObjects } from "./edits/remainder.js";
import { unlessConversionFails } from "./step.js";
import type { Version } from "./types.js";

/**
 * Two neighbouring versions, of which `inner` is the nearer to what is stored. All values here are normalized. With v1
 * stored and v1alpha1 -> v1beta1 -> v1, one link has v1alpha1 outside and v1beta1 inside, and the next has v1beta1
 * outside and v1 inside.
 */
export interface Link {
  outer: Version;
  inner: Version;
  inward: (values: Values) => Values;
  outward: (values: Values) => Values;
  /** The inner version's lists of which the outer one has only single items, by a rule such as `to: "hosts[0]"`. */
  indexedLists: readonly PathPattern[];
}

/** Makes an edit of the outer version's values in the inner version's, keeping what the outer one cannot express. */
export function editInward(link: Link, inner: Values, edit: Edit<Values>): Values {
  const { before, after } = edit;
  if (isIdentical(before, after)) return inner;

  // `plain` is what a client would get who wrote `after` anew. `merged` also has what was hidden from this one.
  const plain = link.inward(after);
  const node = link.inner.compiled.root;
  const converted = { before: inwardBefore(link, edit), after: plain };
  const merged = normalizeKeepingDeleted(link.inner, applyEdit(inner, converted, node, madeUpTest([before, after])));
  if (isEqual(merged, plain)) return merged;
  const shown = unlessConversionFails(() => link.outward(merged));
  if (isEqual(shown, after)) return merged;

  // What was kept may change the meaning of the edit, as when a zone inherits the size that was edited.
  // A place that showed something else before the edit, and was corrected by preserved data, may go on doing so.
  const outerNode = link.outer.compiled.root;
  const references = [after, link.outward(plain), applyEdit(link.outward(inner), edit, outerNode)];
  const faultsOf = (values: Values): string[] =>
    disagreements(link.outward(normalizeKeepingDeleted(link.inner, values)), references, outerNode);
  const settled = dropConflictingFields({ from: merged, toward: plain, node, faultsOf });
  refuseIfItemsAreLost(link, { before: merged, after: settled });
  return honourSynonyms(link, normalizeKeepingDeleted(link.inner, settled), edit);
}

/**
 * With `hosts: [a, b]` stored and `a` shown as `host`, a client who removes `host` would read `b` there, unless `b` went
 * too. It has never seen `b`, so the edit is refused.
 */
function refuseIfItemsAreLost({ inner, indexedLists }: Link, { before, after }: Edit<Values>): void {
  const itemsIn = (values: Values, list: PathPattern): number => expandPattern([...list, ANY_ITEM], values).length;
  const list = indexedLists.find((each) => itemsIn(after, each) < itemsIn(before, each));
  if (list === undefined) return;
  const problem = `the edit would also remove items of ${formatPattern(list)} that only ${inner.name} shows`;
  throw new CozyschemaError("cannot-preserve", `${problem}; make it in ${inner.name}`);
}

/**
 * Gives up what is at fault. Where that takes a whole object, it may be enough to give up some of its fields: if `to`
 * leaves out a disabled `backup`, an edit of its schedule costs the stored `backup.schedule`, and not `backup.bucket`.
 */
function dropConflictingFields(search: ChangeSearch): Values {
  const settled = refuseIfOvershot(fewestChanges(search));
  const withParents = withEmptyObjects(settled, search.from, search.node);
  if (isEqual(withParents, settled)) return settled;
  const faults = unlessConversionFails(() => search.faultsOf(withParents));
  if (faults === undefined || faults.length > 0) return settled;
  const { values } = fewestChanges({ ...search, toward: withParents });
  return isEqual(values, withParents) ? settled : values;
}

/**
 * A template may refuse the values that an edit repairs. The nearest that it accepts then stand in for them: if `to`
 * requires an `owner`, an edit that sets one and changes `size` is taken as if only `size` had changed.
 */
function inwardBefore(link: Link, { before, after }: Edit<Values>): Values {
  const converted = unlessConversionFails(() => link.inward(before));
  if (converted) return converted;
  const convert = (values: Values): Values => link.inward(normalizeKeepingDeleted(link.outer, values));
  const faultsOf = (values: Values): string[] => (unlessConversionFails(() => convert(values)) ? [] : ["refused"]);
  return convert(fewestChanges({ from: before, toward: after, node: link.outer.compiled.root, faultsOf }).values);
}

/** A write is refused before it gives up more than it must. */
function refuseIfOvershot({ values, mayHaveOvershot }: FewestChanges): Values {
  if (!mayHaveOvershot) return values;
  const detail = "the edit conflicts with too many fields that its version does not show; make it in smaller steps";
  throw new CozyschemaError("cannot-preserve", detail);
}

/**
 * An edit from one member of an enum to its synonym converts to no edit at all, so a hidden value that is only shown as
 * the first would stay in force. It is applied as if the field had held some member that means something else. For
 * example, a stored `m1.nano` shows as `nano`, which like `t1.nano` converts to `t1.nano`. An edit from `nano` to
 * `t1.nano` must then store `t1.nano`.
 */
function honourSynonyms(link: Link, inner: Values, { before, after }: Edit<Values>): Values {
  const node = link.outer.compiled.root;
  const plain = link.inward(after);
  const unshown = new Set(changesOf(makePatch(after, link.outward(inner), node), node).map(placeOf));
  const undo = makePatch(after, before, node);

  // Items that were given the same member are tried together.
  const groups = new Map<string, { members: Value[]; changes: Set<Change> }>();
  for (const located of changesOf(undo, node)) {
    const { change, field } = located;
    if (!("show" in change) || !unshown.has(placeOf(located))) continue;
    const key = `${field} ${change.was}`;
    const group = groups.get(key) ?? { members: listAt(located.node?.source, "enum"), changes: new Set() };
    groups.set(key, group);
    group.changes.add(change);
  }

  let result = inner;
  for (const { members, changes } of groups.values()) {
    for (const show of members) {
      // `undo` now puts this member where it would have put the old value.
      for (const change of changes) Object.assign(change, { show });
      const wanted = (change: Change): boolean => changes.has(change);
      const other = unlessConversionFails(() => link.inward(applyPatch(after, undo, node, { wanted })));
      if (other === undefined || isEqual(other, plain)) continue;
      const edited = applyEdit(result, { before: other, after: plain }, link.inner.compiled.root);
      result = normalizeKeepingDeleted(link.inner, edited);
      break;
    }
  }
  return result;
}

/**
 * Lets an edit of the inner values show in the outer ones, which hold more than the inner version can express.
 * `edited` are the places that the client changed: a field of the same name is the same field, whatever became of it
 * on the way.
 */
export function editOutward(link: Link, outer: Values, edit: Edit<Values>, edited: ReadonlySet<string>): Values {
  const node = link.outer.compiled.root;
  const projection = link.outward(edit.after);
  const converted = { before: link.outward(edit.before), after: projection };
  const merged = applyEdit(outer, converted, node, madeUpTest([edit.before, edit.after]));
  const patch = makePatch(projection, merged, node);
  const outdated = new Set(
    changesOf(patch, node)
      .filter((located) => edited.has(placeOf(located)))
      .map(({ change }) => change),
  );
  const patched = applyPatch(projection, patch, node, { wanted: (change) => !outdated.has(change) });
  const current = normalizeKeepingDeleted(link.outer, patched);
  return isEqual(edit.before, edit.after) ? current : refuseIfOvershot(reconcile(link, current, edit.after));
}

/** Gives up whatever in the outer values contradicts the inner ones, so that what is shown is what is in force. */
export function reconcile(link: Link, outer: Values, inner: Values): FewestChanges {
  const projection = link.outward(inner);
  if (isEqual(outer, projection)) return { values: outer, mayHaveOvershot: false };
  const references = [inner, unlessConversionFails(() => link.inward(projection)) ?? inner];
  const faultsOf = (values: Values): string[] =>
    disagreements(link.inward(normalizeKeepingDeleted(link.outer, values)), references, link.inner.compiled.root);
  const found = fewestChanges({ from: outer, toward: projection, node: link.outer.compiled.root, faultsOf });
  return { ...found, values: normalizeKeepingDeleted(link.outer, found.values) };
}

/** The places of the fields that an edit changes. An item that it adds to a list has no lasting place. */
export function editedPlaces(version: Version, { before, after }: Edit<Values>): Set<string> {
  const changes = changesOf(makePatch(before, after, version.compiled.root), version.compiled.root);
  return new Set(changes.filter(({ kind, change }) => kind !== "reorder" && !("item" in change)).map(placeOf));
}

function placeOf({ path }: LocatedChange): string {
  return JSON.stringify(path);
}
