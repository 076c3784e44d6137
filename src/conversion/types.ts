import type { CompiledSchema } from "../schema/types.js";
import type { Location } from "../values/errors.js";
import type { Path } from "../values/path.js";
import type { Values } from "../values/value.js";

/** Something that a version can say and its target cannot. */
export interface Loss {
  /** Keys joined by dots, with `[]` for any item of a list and `*` for any key of a map: `users[].password`. */
  path: string;
  reason: string;
}

/** One version as its author declared it, in an ApplicationSchema file or in a definition. */
export interface VersionSource {
  name: string;
  served: boolean;
  storage: boolean;
  legacyDefault: boolean;
  deprecated: boolean;
  deprecationWarning: string | undefined;
  schema: Values;
  conversion: { target: string | undefined; to: string | undefined; from: string | undefined; losses: Loss[] };
  /** Where a field of this version is written, such as `["schema", "type"]`, or a place inside its text. */
  locate: (path: Path, within?: { line: number; column: number }) => Location;
}

export interface Version extends VersionSource {
  compiled: CompiledSchema;
  /** The next version on the way to storage. Only the storage version has none. */
  target: string | undefined;
}

/** What a release holds. */
export interface Stored {
  /** The Helm values, with `_version` and the other top-level `_*` keys. */
  values: Values;
  /** What `values` cannot express. Its content is opaque and carries its own format version. */
  preserved?: Values;
}

export interface WriteRequest {
  spec: Values;
  /** The version that `spec` is written in. */
  version: string;
  /** Absent on create. */
  previous?: Stored | undefined;
  /** The version to store, which the release's chart decides. The default is the storage version. */
  storeAs?: string | undefined;
}

export interface WriteResult {
  /** Equal to `previous` when the write changes nothing. */
  stored: Stored;
  /** For the client: the reasons of the declared losses that the spec sets. */
  warnings: string[];
}

export interface MigrationResult {
  stored: Stored;
  /** Fields that the release uses and the new version cannot express, by path. They are kept aside in `stored`. */
  setAside: string[];
}

/** An application on which edits can be tried. Nothing is validated, and each version is converted once. */
export interface Draft {
  spec(version: string): Values;
  /** What a write of `spec` would leave. */
  edit(version: string, spec: Values): Draft;
}

/**
 * Converts between the versions of one application. Every method is pure and leaves its arguments alone.
 *
 * Failures are `CozyschemaError`s: `unknown-version` for a version that the caller names, `blocked` for a release
 * whose own version has no conversion path, `template-failed` or `limit-exceeded` from a template, `reserved-key`,
 * `cannot-preserve`, `stored-format`, and a `ValidationError` for values that a schema refuses.
 */
export interface Converter {
  readonly versions: readonly Version[];
  readonly storageVersion: string;
  /** The version of a release that has no `_version`: the one that says so, or the only one. */
  readonly legacyDefault: string | undefined;
  version(name: string): Version;
  /** Templates, carry-over and defaults alone, with nothing preserved. Throws if the result is invalid in `to`. */
  convert(values: Values, route: { from: string; to: string }): Values;
  /** As `convert`, but the result is not validated. */
  project(values: Values, route: { from: string; to: string }): Values;
  storedVersion(stored: Stored): string;
  /** The spec that a client of `version` sees, defaults included. Stored values that are invalid still read. */
  read(stored: Stored, version: string): Values;
  draft(stored: Stored): Draft;
  /** Admits the spec, with ratcheting against `previous`, and works out what to store. */
  write(request: WriteRequest): WriteResult;
  /** Stores the same application in another version. Throws if the result is invalid, or if invalid values would be dropped. */
  migrate(stored: Stored, to: string): MigrationResult;
}
