import { listAt } from "../values/path.js";
import { isEqual, type Values } from "../values/value.js";
import { agreesWithAny } from "./edits/agreement.js";
import { applyEdit, type Edit } from "./edits/apply-edit.js";
import { applyPatch } from "./edits/apply-patch.js";
import { fewestChanges } from "./edits/fewest-changes.js";
import { makePatch } from "./edits/make-patch.js";
import { changesOf, type LocatedChange } from "./edits/patch.js";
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
export function editInward(link: Link, inner: Values, { before, after }: Edit<Values>): Values {
  if (isEqual(before, after)) return inner;

  const plain = link.inward(after);
  const node = link.inner.compiled.root;
  const merged = normalize(link.inner, applyEdit(inner, { before: link.inward(before), after: plain }, node));
  if (isEqual(merged, plain) || isEqual(link.outward(merged), after)) return merged;

  // What was kept may change the meaning of the edit, as when a zone inherits the size that was edited.
  const showsTheEdit = (values: Values): boolean =>
    agreesWithAny(link.outward(values), [after, link.outward(plain)], link.outer.compiled.root);
  const isAcceptable = (values: Values): boolean => showsTheEdit(normalize(link.inner, values));
  const settled = showsTheEdit(merged)
    ? merged
    : fewestChanges({ from: merged, toward: plain, node, isAcceptable }).values;
  return honourSynonyms(link, normalize(link.inner, settled), { before, after });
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
  let result = inner;
  for (const { change, node: field } of changesOf(undo, node).filter((located) => unshown.has(placeOf(located)))) {
    if (!("show" in change)) continue;
    for (const member of listAt(field?.source, "enum")) {
      change.show = member;
      const other = unlessTemplateFails(() => link.inward(applyPatch(after, undo, node, (each) => each === change)));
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
  const merged = applyEdit(outer, { before: link.outward(edit.before), after: projection }, node);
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
  return isEqual(edit.before, edit.after) ? current : reconcile(link, current, edit.after);
}

/** Gives up whatever in the outer values contradicts the inner ones, so that what is shown is what is in force. */
export function reconcile(link: Link, outer: Values, inner: Values): Values {
  const projection = link.outward(inner);
  if (isEqual(outer, projection)) return outer;
  const references = [inner, link.inward(projection)];
  const isAcceptable = (values: Values): boolean =>
    agreesWithAny(link.inward(normalize(link.outer, values)), references, link.inner.compiled.root);
  const { values } = fewestChanges({ from: outer, toward: projection, node: link.outer.compiled.root, isAcceptable });
  return normalize(link.outer, values);
}

/** The places of the fields that an edit changes. An item that it adds to a list has no lasting place. */
export function editedPlaces(version: Version, { before, after }: Edit<Values>): Set<string> {
  const changes = changesOf(makePatch(before, after, version.compiled.root), version.compiled.root);
  return new Set(changes.filter(({ kind, change }) => kind !== "reorder" && !("item" in change)).map(placeOf));
}

function placeOf({ path }: LocatedChange): string {
  return JSON.stringify(path);
}
