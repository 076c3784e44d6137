import { hasStatus } from "../../kube/errors.js";
import { platformOwners } from "../../releases/application-owners.js";
import { mapAt, stringAt, valueAt } from "../../values/path.js";
import { filterKeys, type Value, type Values } from "../../values/value.js";
import { proposeApply } from "../apply/apply.js";
import { conflict } from "../failures.js";
import { applyJsonPatch } from "../patches/json-patch.js";
import { applyMergePatch } from "../patches/merge-patch.js";
import { applyStrategicMergePatch } from "../patches/strategic-merge-patch.js";
import type { WriteOptions } from "../resource/options.js";
import { applicationOf, shellOf } from "../resource/releases.js";
import { assertFresh, assertSameName, readSubmitted } from "../resource/submitted.js";
import type { WorkScope } from "../types.js";
import type { ProposedWrite, WriteTarget } from "./change.js";
import type { RequestedEdit } from "./edit.js";

export interface Proposal {
  edit: RequestedEdit;
  target: WriteTarget;
  options: WriteOptions;
  /** Whether the caller asked for an answer that holds only metadata, as the garbage collector does. */
  wantsMetadataOnly: boolean;
}

/** Works out the application that an edit asks for. It sees what the caller sees, so nothing hidden is within reach. */
export function propose(scope: WorkScope, proposal: Proposal): ProposedWrite {
  const { edit, target, options } = proposal;
  switch (edit.kind) {
    case "create":
      return { release: target.release, previous: undefined, application: edit.application, options };
    case "replace":
      return proposeReplacement(scope, edit.application, proposal);
    case "apply":
      return proposeApply(scope, { ...edit, target, options });
    case "json-patch": {
      const { operations, strictErrors } = edit;
      const paths = operations.flatMap(({ path, from = path }) => [path, from]);
      const isAboutMetadata = paths.every(([field]) => field === "metadata");
      const applyTo = (application: Values): Value => applyJsonPatch(application, operations);
      return proposePatch(scope, { applyTo, isAboutMetadata, strictErrors }, proposal);
    }
    case "merge-patch":
    case "strategic-merge-patch": {
      const { patch, strictErrors } = edit;
      const isAboutMetadata = !Object.keys(patch).some((key) => key === "spec" || key.startsWith("$"));
      const merge = edit.kind === "merge-patch" ? applyMergePatch : applyStrategicMergePatch;
      const applyTo = (application: Values): Value => merge(application, patch);
      return proposePatch(scope, { applyTo, isAboutMetadata, strictErrors }, proposal);
    }
  }
}

function proposeReplacement(scope: WorkScope, submitted: Values, { target, options }: Proposal): ProposedWrite {
  const { name, release } = target;
  const wanted = stringAt(submitted, "metadata", "uid");
  const actual = stringAt(release, "metadata", "uid");
  if (wanted && wanted !== actual) {
    throw conflict(scope, name, `Precondition failed: UID in precondition: ${wanted}, UID in object meta: ${actual}`);
  }
  assertFresh(scope, submitted, release);
  const previous = applicationOf(scope, release);
  const given = mapAt(submitted, "metadata") ?? {};
  const metadata = { ...unseenMetadata(given, previous, release), ...given };
  return { release, previous, application: { ...submitted, metadata }, options };
}

/** What the author of a replacement cannot have seen, and therefore does not remove by leaving it out. */
function unseenMetadata(given: Values, previous: Values, release: Values): Values {
  // Cozystack's dashboard saves a form like this: a name and a spec, and no sign that it has read the object.
  if (!given.resourceVersion) {
    return filterKeys(mapAt(previous, "metadata"), (key) => key === "finalizers" || key === "ownerReferences");
  }
  // `kubectl replace` adds the resourceVersion to a manifest, but not the uid.
  const ownerReferences = given.uid ? [] : platformOwners(release);
  return ownerReferences.length === 0 ? {} : { ownerReferences };
}

interface DecodedPatch {
  applyTo: (application: Values) => Value;
  isAboutMetadata: boolean;
  strictErrors: string[];
}

function proposePatch(scope: WorkScope, patch: DecodedPatch, proposal: Proposal): ProposedWrite {
  const { target, options } = proposal;
  const { name, release } = target;
  const previous = patch.isAboutMetadata ? baseForMetadata(scope, proposal) : applicationOf(scope, release);
  const application = readSubmitted(
    scope,
    { value: patch.applyTo(previous), strictErrors: patch.strictErrors },
    options,
  );
  assertSameName(application, name);
  assertFresh(scope, application, release);
  return { release, previous, application, options };
}

/** The garbage collector's patches, and the removal of a finalizer, must work whatever the state of the values. */
function baseForMetadata(scope: WorkScope, { target: { release }, wantsMetadataOnly }: Proposal): Values {
  const shell = shellOf(scope, release);
  if (wantsMetadataOnly || valueAt(shell, "metadata", "deletionTimestamp")) return shell;
  try {
    return applicationOf(scope, release);
  } catch (error) {
    if (hasStatus(error, 410, 500)) return shell;
    throw error;
  }
}
