import { existsSync } from "node:fs";
import { join } from "node:path";
import { readApplicationSchemas } from "../definitions/application-schema.js";
import { compilePackage, openPackage, type OpenPackage, packageOf } from "../definitions/package.js";
import { chartDefaultsOf } from "../definitions/package-source.js";
import { CozyschemaError } from "../errors/errors.js";
import { isRankedVersion } from "../apimachinery/names.js";
import { mapAt, stringAt } from "../values/path.js";
import { filterKeys, type Values } from "../values/value.js";
import { nodeToValue, readDocuments } from "../values/yaml/index.js";
import { generatedFiles, type BuildOptions } from "./build/build.js";
import { editSpecs } from "./files/edit-specs.js";
import { editedFile, type GeneratedFile, isStale } from "./files/generated-file.js";
import { readViews, viewPath } from "./views/read-views.js";

interface Bump {
  /** The version that was storage. */
  previous: string;
  /** The changes to api/, and the build that follows from them. */
  files: GeneratedFile[];
}

/** Works out a new storage version that starts as a copy of the present one. It writes nothing. */
export async function planBump(dir: string, name: string, options: Pick<BuildOptions, "definition">): Promise<Bump> {
  if (!isRankedVersion(name)) {
    throw new CozyschemaError("usage", `${JSON.stringify(name)} is not a version name; use one such as v1 or v2beta1`);
  }
  const pkg = await openPackage(dir);
  const path = join(dir, "api", `${name}.yaml`);
  const taken = pkg.versions.find((version) => version.name === name)?.file ?? (existsSync(path) ? path : undefined);
  if (taken !== undefined) {
    throw new CozyschemaError("invalid-package", `${name} is there already; name a new version`, {
      location: { file: taken },
    });
  }

  const previous = pkg.converter.storageVersion;
  const paths = [...new Set(pkg.versions.map(({ file }) => file))];
  const edited = await Promise.all(
    paths.map((file) => editedFile(file, (text = "") => editSpecs(text, file, (spec) => asOlderVersion(spec, pkg)))),
  );
  const copy = edited.map(({ before = "" }) => textOfVersion(before, previous)).join("");
  const sources = [await editedFile(path, () => editSpecs(copy, path, (spec) => asNewStorage(spec, name))), ...edited];

  const schemas = sources.flatMap(({ path: file, after = "" }) => readApplicationSchemas(after, file));
  const views = await copiedView(pkg, name);
  const addedViews = new Map(views.map(({ path: file, after = "" }) => [file, after]));
  const built = await generatedFiles(compilePackage(await packageOf(dir, schemas)), { ...options, addedViews });
  return { previous, files: [...sources, ...views, ...built].filter(isStale) };
}

/** The spec of a version that is there already, once another becomes the storage version. */
function asOlderVersion(spec: Values, pkg: OpenPackage): Values {
  const { converter, crdFile } = pkg;
  const { storageVersion, legacyDefault } = converter;
  if (spec.version !== storageVersion) {
    // Its templates were written for the old storage version, which it had no need to name.
    const { target, ...conversion } = mapAt(spec, "conversion") ?? {};
    return { ...spec, conversion: { target: target || storageVersion, ...conversion } };
  }
  // Releases with no _version were at the only version there was, and must stay at that one.
  const isLegacy = legacyDefault === storageVersion && crdFile === undefined;
  // From now on values.yaml is the new version's, and releases of this one must still get the defaults that they had.
  const chartDefaults = chartDefaultsOf(converter.version(storageVersion), pkg);
  const { schema = {}, ...flags } = filterKeys(spec, (key) => key !== "chartDefaults");
  return {
    ...flags,
    storage: false,
    ...(isLegacy && { legacyDefault: true }),
    schema,
    ...(chartDefaults && { chartDefaults }),
  };
}

function asNewStorage(spec: Values, name: string): Values {
  const ownFields = ["legacyDefault", "deprecated", "deprecationWarning", "chartDefaults"];
  const kept = Object.entries(spec).filter(([key]) => !ownFields.includes(key));
  return { ...Object.fromEntries(kept), version: name, ...(spec.served === false && { served: true }) };
}

/** The document of a file that declares a version, with its comments. It is empty if none does. */
function textOfVersion(text: string, name: string): string {
  const document = readDocuments({ text }).find(({ root }) => stringAt(nodeToValue(root), "spec", "version") === name);
  return document ? text.slice(document.start, document.end) : "";
}

/** For `bump`: the view of the storage version, if it has one, as that of a new version. */
async function copiedView(pkg: OpenPackage, version: string): Promise<GeneratedFile[]> {
  const source = (await readViews(pkg)).find((view) => view.version.storage);
  if (source === undefined) return [];
  const path = viewPath(pkg.dir, version);
  return [await editedFile(path, () => editSpecs(source.text, path, (spec) => ({ ...spec, version })))];
}
