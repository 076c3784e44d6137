import { badRequest } from "../../kube/errors.js";
import { finalizersOf, withApplicationMetadata } from "../../releases/application-metadata.js";
import { withStored } from "../../releases/stored.js";
import { CozyschemaError, type FieldError, ValidationError } from "../../errors/errors.js";
import { mapAt } from "../../values/path.js";
import { isEqual, isMap, type Values } from "../../values/value.js";
import { withOwnership } from "../apply/track.js";
import { forbiddenField, invalidApplication } from "../failures.js";
import { metadataErrors, nameErrors } from "../resource/metadata-errors.js";
import { conversionFailure, draftOf, keepDraft, applicationName, readSpec } from "../resource/releases.js";
import type { WorkScope } from "../types.js";
import { leavesValuesAlone, type ProposedWrite, type SpecEdit } from "./change.js";
import { type Proposal, propose } from "./propose.js";
import { assertStorable } from "./size.js";

/** How the cluster needs this release to be stored. */
export interface Storage {
  version: string;
  /** Whether new owner references go into an annotation; see `withOwners`. */
  keepsOwnersAside: boolean;
}

export interface Converted {
  /** What to store. It is absent if the write changes nothing. */
  release: Values | undefined;
  /** What the caller will read. It is absent if the write has left the values unread. */
  spec: Values | undefined;
  /** Whether all that the write does is to remove finalizers from an application that is being deleted. */
  finishesDeletion: boolean;
}

/** Validates a change, converts it to the stored version, and records who owns what. */
export function convertWrite(
  scope: WorkScope,
  { change, storage }: { change: ProposedWrite; storage: Storage },
): Converted {
  const { previous, application } = change;
  const name = applicationName(scope, change.release);
  const metadata = mapAt(application, "metadata") ?? {};
  assertStorable(application.spec, previous?.spec);

  const { release: withValues, errors } = withConvertedSpec(scope, change, storage.version);
  errors.unshift(...metadataErrors(metadata, mapAt(previous, "metadata")));
  if (previous === undefined) errors.unshift(...nameErrors(name, scope.definition.prefix));
  if (errors.length > 0) throw invalidApplication(scope, name, errors);

  const release = withOwnership(scope, change, withApplicationMetadata(withValues, metadata, storage));
  assertStorable(release.spec, change.release.spec);
  const isSame = previous !== undefined && isEqual(release, change.release);
  return {
    release: isSame ? undefined : release,
    spec: withValues === change.release ? undefined : readSpec(scope, release),
    finishesDeletion: finishesDeletion(change),
  };
}

/** Both steps as one job, for a write that no mutating webhook comes between. A worker then opens the values once. */
export function proposeAndConvert(
  scope: WorkScope,
  { proposal, storage }: { proposal: Proposal; storage: Storage },
): Converted {
  return convertWrite(scope, { change: propose(scope, proposal), storage });
}

function finishesDeletion({ previous, application }: ProposedWrite): boolean {
  const before = mapAt(previous, "metadata");
  const after = mapAt(application, "metadata");
  return (
    before?.deletionTimestamp !== undefined &&
    finalizersOf(after).length < finalizersOf(before).length &&
    isEqual({ ...after, finalizers: [], managedFields: [] }, { ...before, finalizers: [], managedFields: [] }) &&
    isEqual(application.spec, previous?.spec)
  );
}

function withConvertedSpec(
  scope: WorkScope,
  change: ProposedWrite,
  storeAs: string,
): { release: Values; errors: FieldError[] } {
  const { previous, application, laterEdits = [] } = change;
  const spec = application.spec ?? {};
  if (!isMap(spec)) {
    const type = Array.isArray(spec) ? "array" : Number.isInteger(spec) ? "integer" : typeof spec;
    const message = `Invalid value: "${type}": spec in body must be of type object: "${type}"`;
    return { release: change.release, errors: [{ field: "spec", reason: "FieldValueTypeInvalid", message }] };
  }
  const edits: readonly SpecEdit[] = leavesValuesAlone(change)
    ? laterEdits
    : [{ version: scope.version.name, spec }, ...laterEdits];

  let { release } = change;
  try {
    for (const edit of edits) {
      const isCreation = previous === undefined && release === change.release;
      const writer = isCreation ? scope.definition.converter : draftOf(scope, release);
      const { stored, warnings, draft } = writer.write({ ...edit, storeAs });
      for (const warning of warnings) scope.call.warnings.add(warning);
      release = withStored(release, stored);
      keepDraft(scope, release, draft);
    }
    return { release, errors: [] };
  } catch (error) {
    if (error instanceof ValidationError) return { release, errors: [...error.errors] };
    if (!(error instanceof CozyschemaError)) throw error;
    if (error.code === "cannot-preserve") return { release, errors: [forbiddenField("spec", error.message)] };
    throw error.code === "reserved-key" ? badRequest(error.message) : conversionFailure(scope, release, error);
  }
}
