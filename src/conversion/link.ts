import { CozyschemaError } from "../values/errors.js";
import { listAt } from "../values/path.js";
import { isEqual, type Value, type Values } from "../values/value.js";
import { disagreements } from "./edits/agreement.js";
import { applyEdit, type Edit, withEmptyObjects } from "./edits/apply-edit.js";
import { applyPatch } from "./edits/apply-patch.js";
import { fewestChanges, type Found, type Search } from "./edits/fewest-changes.js";
import { makePatch } from "./edits/make-patch.js";
import { madeUpTest } from "./edits/numbered-names.js";
import { type Change, changesOf, type LocatedChange } from "./edits/patch.js";
import { normalize, unlessTemplateFails } from "./step.js";
import type { Version } from "./types.js";

/** Two neighbouring versions, of which `inner` is the nearer to what is stored. All values here are normalized. */
export interface Link {
  outer: Version;
  inner: Version;
  inward: (values: Values) => Values;
  outward: (values: Values) => Values;
}

/** Makes an edit of the outer version's values in the inner version's, keeping what the outer one cannot express. */
export function editInward(link: Link, inner: Values, edit: Edit<Values>): Values {
  const { before, after } = edit;
  if (isEqual(before, after)) return inner;

  const plain = link.inward(after);
  const node = link.inner.compiled.root;
  const converted = { before: inwardBefore(link, edit), after: plain, isMadeUp: madeUpTest(edit) };
  const merged = normalize(link.inner, applyEdit(inner, converted, node));
  if (isEqual(merged, plain)) return merged;
  const shown = unlessTemplateFails(() => link.outward(merged));
  if (isEqual(shown, after)) return merged;

  // What was kept may change the meaning of the edit, as when a zone inherits the size that was edited.
  // A place that showed something else before the edit, and was corrected by preserved data, may go on doing so.
  const outerNode = link.outer.compiled.root;
  const references = [after, link.outward(plain), applyEdit(link.outward(inner), edit, outerNode)];
  const faultsOf = (values: Values): string[] =>
    disagreements(link.outward(normalize(link.inner, values)), references, outerNode);
  const settled = settle({ from: merged, toward: plain, node, faultsOf });
  return honourSynonyms(link, normalize(link.inner, settled), edit);
}

/** Gives up what is at fault. Where that takes a whole object, it may be enough to give up some of its fields. */
function settle(search: Search): Values {
  const settled = exactly(fewestChanges(search));
  const hollow = withEmptyObjects(settled, search.from, search.node);
  if (isEqual(hollow, settled) || unlessTemplateFails(() => search.faultsOf(hollow))?.length !== 0) return settled;
  const { values } = fewestChanges({ ...search, toward: hollow });
  return isEqual(values, hollow) ? settled : values;
}

/** A template may refuse the values that an edit repairs. The nearest that it accepts then stand in for them. */
function inwardBefore(link: Link, { before, after }: Edit<Values>): Values {
  const converted = unlessTemplateFails(() => link.inward(before));
  if (converted) return converted;
  const convert = (values: Values): Values => link.inward(normalize(link.outer, values));
  const faultsOf = (values: Values): string[] => (unlessTemplateFails(() => convert(values)) ? [] : ["refused"]);
  return convert(fewestChanges({ from: before, toward: after, node: link.outer.compiled.root, faultsOf }).values);
}

/** A write is refused before it gives up more than it must. */
function exactly({ values, mayHaveOvershot }: Found): Values {
  if (!mayHaveOvershot) return values;
  const detail = "the edit conflicts with too many fields that its version does not show; make it in smaller steps";
  throw new CozyschemaError("cannot-preserve", detail);
}

/**
 * An edit from one member of an enum to its synonym converts to no edit at all, so a hidden value that is only shown as
 * the first would stay in force. It is applied as if the field had held some member that means something else.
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
      for (const change of changes) Object.assign(change, { show });
      const other = unlessTemplateFails(() => link.inward(applyPatch(after, undo, node, (each) => changes.has(each))));
      if (other === undefined || isEqual(other, plain)) continue;
      result = normalize(link.inner, applyEdit(result, { before: other, after: plain }, link.inner.compiled.root));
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
  const merged = applyEdit(
    outer,
    { before: link.outward(edit.before), after: projection, isMadeUp: madeUpTest(edit) },
    node,
  );
  const patch = makePatch(projection, merged, node);
  const outdated = new Set(
    changesOf(patch, node)
      .filter((located) => edited.has(placeOf(located)))
      .map(({ change }) => change),
  );
  const current = normalize(
    link.outer,
    applyPatch(projection, patch, node, (change) => !outdated.has(change)),
  );
  return isEqual(edit.before, edit.after) ? current : exactly(reconcile(link, current, edit.after));
}

/** Gives up whatever in the outer values contradicts the inner ones, so that what is shown is what is in force. */
export function reconcile(link: Link, outer: Values, inner: Values): Found {
  const projection = link.outward(inner);
  if (isEqual(outer, projection)) return { values: outer, mayHaveOvershot: false };
  const references = [inner, unlessTemplateFails(() => link.inward(projection)) ?? inner];
  const faultsOf = (values: Values): string[] =>
    disagreements(link.inward(normalize(link.outer, values)), references, link.inner.compiled.root);
  const found = fewestChanges({ from: outer, toward: projection, node: link.outer.compiled.root, faultsOf });
  return { ...found, values: normalize(link.outer, found.values) };
}

/** The places of the fields that an edit changes. An item that it adds to a list has no lasting place. */
export function editedPlaces(version: Version, { before, after }: Edit<Values>): Set<string> {
  const changes = changesOf(makePatch(before, after, version.compiled.root), version.compiled.root);
  return new Set(changes.filter(({ kind, change }) => kind !== "reorder" && !("item" in change)).map(placeOf));
}

function placeOf({ path }: LocatedChange): string {
  return JSON.stringify(path);
}
