import type { Draft } from "../../conversion/types.js";
import { wouldSetAside } from "../../releases/chart-version.js";
import { mapAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { conversionFailure, draftOf } from "../resource/releases.js";
import type { WorkScope } from "../types.js";
import type { SpecEdit, WriteTarget } from "./change.js";

/** The spec in the scope's version after some edits, with defaults and not validated: what a mutating webhook sees. */
export function specAfterEdits(
  scope: WorkScope,
  { target, edits }: { target: WriteTarget; edits: readonly [SpecEdit, ...SpecEdit[]] },
): Values {
  const { definition, version } = scope;
  if (edits.every((edit) => edit.version === version.name)) {
    return mapAt(version.compiled.normalize(edits.at(-1)?.spec ?? {})) ?? {};
  }
  try {
    const [first] = edits;
    let draft: Draft = target.isNew
      ? definition.converter.draft({ values: { ...first.spec, _version: first.version } })
      : draftOf(scope, target.release);
    for (const edit of edits) draft = draft.edit(edit.version, edit.spec);
    return draft.spec(version.name);
  } catch (error) {
    throw conversionFailure(scope, target.release, error);
  }
}

/** Whether a release would have to keep values aside if it were stored in an earlier version. */
export function setsAside(
  { definition }: WorkScope,
  { release, version }: { release: Values; version: string },
): boolean {
  return wouldSetAside(definition.converter, release, version);
}
