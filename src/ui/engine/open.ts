import { isViewFile, readViewFile } from "../../authoring/views/view-file.js";
import type { Version } from "../../conversion/types.js";
import {
  compilePackage,
  isPackageFile,
  type OpenPackage,
  packageOfTexts,
  schemaOptionsOf,
} from "../../definitions/package-source.js";
import { CozyschemaError, ValidationError } from "../../errors/errors.js";
import type { Files, Inspection, TextProblem, VersionInfo } from "./types.js";

let latest: { key: string; pkg: OpenPackage } | undefined;

/** Compiles a package, unless it is the one that was compiled last. Throws as `openPackage` does. */
export function openTexts(files: Files): OpenPackage {
  const key = JSON.stringify([...files].filter(([path]) => isPackageFile(path)));
  if (latest?.key !== key) latest = { key, pkg: compilePackage(packageOfTexts(files)) };
  return latest.pkg;
}

/** What the page must know of a package, and the mistakes in it that take no search to find. */
export function inspect({ files }: { files: Files }): Inspection {
  const problems: TextProblem[] = [];
  const pkg = collecting(problems, () => openTexts(files));
  if (pkg === undefined) return { info: undefined, problems };

  const viewFiles = [...files.keys()].filter(isViewFile);
  const views = viewFiles.flatMap(
    (file) => collecting(problems, () => readViewFile(files.get(file) ?? "", file, pkg)) ?? [],
  );
  for (const { location, message } of views.flatMap((view) => view.problems)) {
    problems.push({ severity: "error", message, ...location });
  }
  const describe = (version: Version): VersionInfo => ({
    name: version.name,
    file: version.locate([]).file ?? "",
    conversionLine: conversionLineOf(version),
    target: version.target,
    schema: version.schema,
    viewFile: viewFiles.find((file) => file.replace(/\.ya?ml$/, "") === `api/views/${version.name}`),
    view: views.find((view) => view.version === version)?.written,
  });
  const { name, converter, crdFile } = pkg;
  const { storageVersion, versions } = converter;
  const isCrd = crdFile !== undefined;
  const info = { name, isCrd, storageVersion, schemaOptions: schemaOptionsOf(pkg), versions: versions.map(describe) };
  return { info, problems };
}

/** A path that a file lacks is located at its parent. */
function conversionLineOf(version: Version): number | undefined {
  const own = version.locate(["conversion"]);
  const parent = version.locate([]);
  return own.line === parent.line && own.column === parent.column ? undefined : own.line;
}

/** The result of some work, or nothing if it fails with an error of ours, which is then among the problems. */
export function collecting<T>(problems: TextProblem[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    const causes = error instanceof ValidationError ? error.errors : [];
    const lines = [error.detail, ...causes.map(({ field, message }) => `${field}: ${message}`)];
    problems.push({ severity: "error", message: lines.join("\n"), ...error.location });
    return undefined;
  }
}
