import { formatPath } from "../values/path.js";
import { changesOf, digest, type LocatedChange } from "./edits/patch.js";
import type { Overlays } from "./preserved.js";
import type { Version } from "./types.js";

/**
 * What some versions show and the stored one cannot express. Order is left out, and so is a field that is only unset:
 * the stored version says the same in its own way.
 */
export function changesSetAside(overlays: Overlays, versions: readonly Version[]): LocatedChange[] {
  return versions
    .flatMap(({ name, compiled }) => {
      const overlay = overlays.get(name);
      return overlay ? changesOf(overlay, compiled.root) : [];
    })
    .filter(({ kind }) => kind === "add" || kind === "replace");
}

export function changedFields(changes: readonly LocatedChange[]): string[] {
  return [...new Set(changes.map(({ path }) => formatPath(["spec", ...path])))];
}

/** Whether a change shows 100 where the projection has "100", or the other way round. */
export function isOnlyRetyped({ change }: LocatedChange): boolean {
  if (!("show" in change) || typeof change.show === "object") return false;
  const text = String(change.show);
  const twins = [text, ...(String(Number(text)) === text ? [Number(text)] : [])];
  return twins.some((twin) => digest(twin) === change.was);
}
