import { badRequest } from "../../kube/errors.js";
import { finalizersOf, withApplicationMetadata } from "../../releases/application-metadata.js";
import { storedOf, withStored } from "../../releases/stored.js";
import { CozyschemaError, type FieldError, ValidationError } from "../../values/errors.js";
import { mapAt } from "../../values/path.js";
import { isEqual, isMap, type Values } from "../../values/value.js";
import type { Manager } from "../apply/managers.js";
import { withOwnership } from "../apply/track.js";
import { forbidden, forbiddenField, invalidApplication } from "../failures.js";
import type { NamespacedScope, Operation, Scope } from "../types.js";
import { metadataErrors, nameErrors } from "./metadata-errors.js";
import type { WriteOptions } from "./options.js";
import { conversionFailure, nameOf, storeFailure } from "./releases.js";

/** One create, update or patch. Both applications are in the caller's version. */
export interface Change {
  /** What is stored now, or the release of a new application. */
  release: Values;
  /** Absent on create. It has no spec when the write is to leave the values alone, unread. */
  previous: Values | undefined;
  application: Values;
  options: WriteOptions;
  /** Who owns what after an apply. For any other write, that follows from what it changes. */
  managers?: readonly Manager[];
}

/** Admits a change and stores it, unless it changes nothing. Every write comes through here. Returns the release. */
export async function commit(scope: NamespacedScope, change: Change): Promise<Values> {
  const { previous, application, options } = change;
  const name = nameOf(scope, change.release);
  if (!finishesDeletion(change)) assertAdmissible(scope, name, previous === undefined ? "CREATE" : "UPDATE");

  const metadata = mapAt(application, "metadata") ?? {};
  const { release: withValues, errors } = await withSpec(scope, change);
  errors.unshift(...metadataErrors(metadata, mapAt(previous, "metadata")));
  if (previous === undefined) errors.unshift(...nameErrors(name, scope.definition.prefix));
  if (errors.length > 0) throw invalidApplication(scope, name, errors);

  const release = withOwnership(scope, change, withApplicationMetadata(withValues, metadata));
  if (previous !== undefined && isEqual(release, change.release)) return change.release;
  const { store } = scope.backend;
  try {
    return await store[previous === undefined ? "create" : "update"](release, { dryRun: options.dryRun });
  } catch (error) {
    throw storeFailure(scope, name, error);
  }
}

export function assertAdmissible(scope: Scope, name: string, operation: Operation): void {
  const obstacle = scope.backend.admissionObstacle(scope.definition, operation);
  if (obstacle !== undefined) throw forbidden(scope, name, obstacle);
}

/** Removing a finalizer completes a deletion that was admitted before, and the garbage collector must be able to. */
function finishesDeletion({ previous, application }: Change): boolean {
  const [before, after] = [mapAt(previous, "metadata"), mapAt(application, "metadata")];
  return (
    before?.deletionTimestamp !== undefined &&
    finalizersOf(after).length < finalizersOf(before).length &&
    isEqual({ ...after, finalizers: [], managedFields: [] }, { ...before, finalizers: [], managedFields: [] }) &&
    isEqual(application.spec, previous?.spec)
  );
}

async function withSpec(
  scope: Scope,
  { release, previous, application }: Change,
): Promise<{ release: Values; errors: FieldError[] }> {
  if (previous !== undefined && previous.spec === undefined) return { release, errors: [] };
  const { backend, call, definition, version } = scope;
  const spec = application.spec ?? {};
  if (!isMap(spec)) {
    const type = Array.isArray(spec) ? "array" : Number.isInteger(spec) ? "integer" : typeof spec;
    const message = `Invalid value: "${type}": spec in body must be of type object: "${type}"`;
    return { release, errors: [{ field: "spec", reason: "FieldValueTypeInvalid", message }] };
  }
  const storeAs = await backend.charts.versionToStore(definition, release);
  try {
    const { stored, warnings } = definition.converter.write({
      spec,
      version: version.name,
      previous: previous && storedOf(release),
      storeAs,
    });
    for (const warning of warnings) call.warnings.add(warning);
    return { release: withStored(release, stored), errors: [] };
  } catch (error) {
    if (error instanceof ValidationError) return { release, errors: [...error.errors] };
    if (!(error instanceof CozyschemaError)) throw error;
    if (error.code === "cannot-preserve") return { release, errors: [forbiddenField("spec", error.message)] };
    throw error.code === "reserved-key" ? badRequest(error.message) : conversionFailure(scope, release, error);
  }
}
