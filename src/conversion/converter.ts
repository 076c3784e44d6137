import type { SchemaOptions } from "../schema/types.js";
import type { Values } from "../values/value.js";
import { completeSpec, valuesFileOf } from "./chart/defaults.js";
import { mergeLikeHelm } from "./chart/merge.js";
import { withoutReservedKeys } from "./fields.js";
import { mappingOf } from "./mapping.js";
import { assertValid, migrate } from "./migrate.js";
import { openRelease, type DecodedRelease } from "./release.js";
import { legacyVersion, stampedVersion } from "./stamp.js";
import { normalize } from "./step.js";
import type {
  Converter,
  Draft,
  OpenRelease,
  Route,
  Version,
  VersionSource,
  WriteRequest,
  WriteResult,
} from "./types.js";
import { VersionTree } from "./version-tree.js";
import type { Specs } from "./specs.js";
import { writeSpec } from "./write.js";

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

  const project = (values: Values, route: Route): Values => {
    const from = tree.get(route.from);
    const to = tree.get(route.to);
    const spec = withoutReservedKeys(values);
    // A step makes a copy of its own.
    return tree.project(from !== to && from.compiled.isNormalized(spec) ? spec : normalize(from, spec), from, to);
  };
  const writeOver = (previous: DecodedRelease | undefined, request: Omit<WriteRequest, "previous">): WriteResult => {
    const versions = {
      version: tree.get(request.version),
      storage,
      storeAs: tree.get(request.storeAs ?? storage.name),
    };
    const { specs, ...result } = writeSpec(tree, { ...versions, spec: request.spec, previous });
    const stored = { ...result.stored, ...(previous?.stored.valuesFrom && { valuesFrom: previous.stored.valuesFrom }) };
    return { ...result, draft: { ...draftOf(specs), write: (next) => draft(stored).write(next) } };
  };
  const draftOf = (specs: Specs): Draft => ({
    spec: (name) => specs.get(tree.get(name)),
    edit(name, spec) {
      const version = tree.get(name);
      return draftOf(specs.edit(version, completeSpec(version, spec, specs.get(version))).specs);
    },
  });
  const draft: Converter["draft"] = (stored): OpenRelease => {
    const release = openRelease(tree, stored, { tracksItems: true });
    return { ...draftOf(release.specs), write: (request) => writeOver(release, request) };
  };

  return {
    versions: tree.versions,
    storageVersion: storage.name,
    legacyDefault: legacyVersion(tree)?.name,
    version: (name) => tree.get(name),
    project,
    convert: (values, route) => assertValid(project(values, route), tree.get(route.to)),
    mapping: ({ from, to }) => mappingOf(tree.steps(tree.get(from), tree.get(to))),
    storedVersion: (stored) => stampedVersion(tree, stored.values).name,
    chartValues: ({ values }) => mergeLikeHelm(valuesFileOfVersion(stampedVersion(tree, values)), values),
    read: (stored, version) => openRelease(tree, stored, { tracksItems: false }).specs.get(tree.get(version)),
    draft,
    write: ({ previous, ...request }) => (previous ? draft(previous).write(request) : writeOver(undefined, request)),
    migrate(stored, to, migrateOptions) {
      const release = openRelease(tree, stored, { tracksItems: stored.preserved !== undefined });
      return migrate(tree, release, tree.get(to), migrateOptions);
    },
  };
}

function valuesFileOfVersion({ compiled, chartDefaults }: Version): Values {
  return valuesFileOf(compiled, chartDefaults);
}
