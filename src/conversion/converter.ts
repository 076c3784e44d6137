import type { SchemaOptions } from "../schema/types.js";
import { ValidationError } from "../values/errors.js";
import { assertFiniteAndShallow } from "../values/json.js";
import { isEqual, type Values } from "../values/value.js";
import { withoutReservedKeys } from "./fields.js";
import { decodePreserved, encodePreserved, type Overlays } from "./preserved.js";
import { changesSetAside, fieldsOf, isOnlyRetyped } from "./set-aside.js";
import { legacyVersion, stamp, stampedVersion } from "./stamp.js";
import { normalize } from "./step.js";
import type {
  Converter,
  Draft,
  MigrationResult,
  Stored,
  Version,
  VersionSource,
  WriteRequest,
  WriteResult,
} from "./types.js";
import { VersionTree } from "./version-tree.js";
import { type Home, Views } from "./views.js";
import { admitWrite, lossWarnings } from "./write.js";

export interface ConverterOptions extends SchemaOptions {
  /**
   * The version to store, when that is not the one whose source says `storage`. That one is then only the root of the
   * tree, as a newer version is after a rollback.
   */
  storageVersion?: string | undefined;
}

/** Compiles the versions of one application. Throws, with the place, for whatever would keep them from converting. */
export function createConverter(sources: readonly VersionSource[], options: ConverterOptions = {}): Converter {
  const { storageVersion, ...schemaOptions } = options;
  const tree = new VersionTree(sources, { dialect: "helm", ...schemaOptions });
  const storage = storageVersion === undefined ? tree.root : tree.get(storageVersion);
  for (const version of tree.versions) version.storage = version === storage;

  const project = (values: Values, route: { from: string; to: string }): Values => {
    const [from, to] = [tree.get(route.from), tree.get(route.to)];
    const spec = withoutReservedKeys(values);
    // A step makes a copy of its own.
    return tree.project(from !== to && from.compiled.isNormalized(spec) ? spec : normalize(from, spec), from, to);
  };
  return {
    versions: tree.versions,
    storageVersion: storage.name,
    legacyDefault: legacyVersion(tree)?.name,
    version: (name) => tree.get(name),
    project,
    convert: (values, route) => valid(project(values, route), tree.get(route.to)),
    storedVersion: (stored) => stampedVersion(tree, stored.values).name,
    read: (stored, version) => Views.open(tree, homeOf(tree, stored)).spec(tree.get(version)),
    draft: (stored) => draftOf(tree, Views.open(tree, homeOf(tree, stored))),
    write: (request) => write(tree, request, storage),
    migrate: (stored, to) => migrate(tree, stored, tree.get(to)),
  };
}

function homeOf(tree: VersionTree, { values, preserved }: Stored): Home {
  assertFiniteAndShallow(values);
  return { version: stampedVersion(tree, values), values, overlays: decodePreserved(preserved) };
}

function draftOf(tree: VersionTree, views: Views): Draft {
  return {
    spec: (name) => views.spec(tree.get(name)),
    edit: (name, spec) => draftOf(tree, views.edit(tree.get(name), normalize(tree.get(name), spec))),
  };
}

function storedOf({ version, values, overlays }: Home, previous: Stored | undefined): Stored {
  const stamped = stamp(values, version, previous?.values);
  // New digests alone are not worth a write.
  const isSame =
    previous && isEqual(stamped, previous.values) && haveSameChanges(overlays, decodePreserved(previous.preserved));
  const preserved = isSame ? previous.preserved : encodePreserved(overlays)?.preserved;
  return preserved === undefined ? { values: stamped } : { values: stamped, preserved };
}

function haveSameChanges(left: Overlays, right: Overlays): boolean {
  return left.size === right.size && [...left].every(([name, { keys }]) => isEqual(keys, right.get(name)?.keys));
}

function write(tree: VersionTree, { spec, version, previous, storeAs }: WriteRequest, storage: Version): WriteResult {
  const request = { spec, version: tree.get(version), old: previous && Views.open(tree, homeOf(tree, previous)) };
  const destination = storeAs === undefined ? storage : tree.get(storeAs);
  const views = admitWrite(tree, request, [storage, destination]);
  const home = views.storeAs(destination);

  const warnings = lossWarnings(tree, request, views);
  const waiting = destination === storage ? [] : fieldsOf(changesSetAside(home.overlays, [request.version]));
  if (waiting.length > 0) {
    warnings.push(`${waiting.join(", ")}: kept, but without effect while the chart expects ${destination.name}`);
  }
  return { stored: storedOf(home, previous), warnings };
}

function migrate(tree: VersionTree, stored: Stored, to: Version): MigrationResult {
  const old = homeOf(tree, stored);
  const views = Views.open(tree, old);
  valid(views.spec(to), to);
  const home = views.storeAs(to);
  const changes = changesSetAside(home.overlays, tree.route(old.version, to));
  // What a template does with invalid values is an accident, and a default in their place would change what runs.
  if (!changes.every(isOnlyRetyped)) valid(views.spec(old.version), old.version);
  return { stored: storedOf(home, stored), setAside: fieldsOf(changes) };
}

function valid(values: Values, version: Version): Values {
  const errors = version.compiled.validate(values);
  if (errors.length > 0) throw new ValidationError(`the values are invalid in ${version.name}`, errors);
  return values;
}
