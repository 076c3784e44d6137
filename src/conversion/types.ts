import type { CompiledSchema } from "../schema/types.js";
import type { Location } from "../errors/errors.js";
import type { Path } from "../values/path.js";
import type { PathPattern } from "../values/path-pattern.js";
import type { Values } from "../values/value.js";
import type { Rule } from "./rules/rule.js";

/** A field with an author's reason: one whose value is lost, or one that the target is stricter about. */
export interface Loss {
  /** As the author wrote it: `users[].password`. */
  path: string;
  pattern: PathPattern;
  reason: string;
  /** Where the path is written, for the version's `locate`. */
  place: Path;
}

/** How a version converts to its target and back. */
export interface Conversion {
  target: string | undefined;
  rules: Rule[];
  to: string | undefined;
  from: string | undefined;
  /** Only those that are listed as such. `Version.losses` has those of `drop` rules too. */
  losses: Loss[];
  /** Fields of which the target refuses some values that this version accepts, or that it newly requires. */
  tightened: Loss[];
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
  /** What the chart's values.yaml says beyond the schema's defaults. */
  chartDefaults: Values | undefined;
  conversion: Conversion;
  /** Where a field of this version is written, such as `["schema", "type"]`, or a place inside its text. */
  locate: (path: Path, within?: { line: number; column: number }) => Location;
}

export interface Version extends VersionSource {
  compiled: CompiledSchema;
  /** The next version on the way to storage. Only the storage version has none. */
  target: string | undefined;
  /** What this version can say and its target cannot. */
  losses: Loss[];
  /**
   * The values.yaml that its specs are merged over. It is empty for a CRD, and for a kind with one version, which is
   * read as Cozystack reads it.
   */
  defaults: Values;
}

export interface Route {
  from: string;
  to: string;
}

/** Says where fields go on a route. Rules know that exactly, and templates are asked by changing their input. */
export interface Mapping {
  /** Whether there is no template on the way. */
  readonly isExact: boolean;
  /** Where a field of the schema goes: `users.*.password` gives `users[].password`. One that is dropped gives none. */
  fields(pattern: PathPattern): PathPattern[];
  /** For some values, a function that says where each place in them is in the result: `users.bob` gives `users[1]`. */
  places(values: Values): (path: Path) => Path[];
}

/** What a release holds. */
export interface Stored {
  /** The Helm values, with `_version` and the other top-level `_*` keys. */
  values: Values;
  /** What `values` cannot express. Its content is opaque and carries its own format version. */
  preserved?: Values;
}

export interface StoredRelease extends Stored {
  /** Set if the release also takes values that we cannot see. The operator may have checked them for one version. */
  valuesFrom?: { checkedFor: string | undefined };
}

export interface WriteRequest {
  spec: Values;
  /** The version that `spec` is written in. */
  version: string;
  /** Absent on create. */
  previous?: StoredRelease | undefined;
  /** The version to store, which the release's chart decides. The default is the storage version. */
  storeAs?: string | undefined;
}

export interface WriteResult {
  /** Equal to `previous` when the write changes nothing. */
  stored: Stored;
  /** For the client: the reasons of the declared losses that the spec sets. */
  warnings: string[];
  /** The application as it is after the write. */
  draft: OpenRelease;
}

export interface MigrationResult {
  stored: Stored;
  /** Fields that the release uses and the new version cannot express, by path. They are kept aside in `stored`. */
  setAside: string[];
  /** Why the result must not be stored yet: the release's `valuesFrom` has to be checked first. */
  waitsFor?: string;
}

/** An application on which edits can be tried. Nothing is validated, and each version is converted once. */
export interface Draft {
  spec(version: string): Values;
  /** What a write of `spec` would leave. */
  edit(version: string, spec: Values): Draft;
}

/** A release that is opened once for all that a request does with it. */
export interface OpenRelease extends Draft {
  write(request: Omit<WriteRequest, "previous">): WriteResult;
}

/**
 * Converts between the versions of one application. Every method is pure and leaves its arguments alone.
 *
 * Failures are `CozyschemaError`s: `unknown-version` for a version that the caller names, `blocked` for a release
 * whose own version has no conversion path, `template-failed` or `limit-exceeded` from a template, `rule-failed`,
 * `reserved-key`, `cannot-preserve`, `stored-format`, and a `ValidationError` for values that a schema refuses.
 */
export interface Converter {
  readonly versions: readonly Version[];
  readonly storageVersion: string;
  /** The version of a release that has no `_version`: the one that says so, or the only one. */
  readonly legacyDefault: string | undefined;
  version(name: string): Version;
  /** Rules, templates, carry-over and defaults alone, with nothing preserved. Throws if the result is invalid in `to`. */
  convert(values: Values, route: Route): Values;
  /** As `convert`, but the result is not validated. */
  project(values: Values, route: Route): Values;
  mapping(route: Route): Mapping;
  storedVersion(stored: Stored): string;
  /** The spec that a client of `version` sees, defaults included. Stored values that are invalid still read. */
  read(stored: Stored, version: string): Values;
  /** What Helm gives the chart of the stored version: the values, merged over its values.yaml. */
  chartValues(stored: Stored): Values;
  draft(stored: StoredRelease): OpenRelease;
  /** Admits the spec, with ratcheting against `previous`, and works out what to store. */
  write(request: WriteRequest): WriteResult;
  /**
   * Stores the same application in another version, with no default that the release did not state or need. Throws if
   * the result is invalid, or if invalid values would be dropped, unless `validate` is false.
   */
  migrate(stored: StoredRelease, to: string, options?: { validate?: boolean }): MigrationResult;
}
