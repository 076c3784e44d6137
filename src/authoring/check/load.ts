import type { ApplicationSchema, PackageVersion } from "../../definitions/application-schema.js";
import {
  compilePackage,
  listSchemaFiles,
  type OpenPackage,
  packageOf,
  readSchemaFile,
  schemaOptionsOf,
} from "../../definitions/package.js";
import type { SchemaOptions } from "../../schema/types.js";
import { formatLocation } from "../../errors/errors.js";
import { clone } from "../../values/value.js";
import { dropRefused } from "../init/drop-refused.js";
import { checkPairing, checkVersion } from "./declarations.js";
import { type CheckFinding, findingFrom } from "./finding.js";

interface LoadedPackage {
  /** Absent when there is nothing left to check. */
  pkg: OpenPackage | undefined;
  /** The versions that are in `pkg` only as stand-ins, with no templates and with what is valid of their schema. */
  broken: ReadonlySet<string>;
  findings: CheckFinding[];
}

/** Loads as much of a package as it can, so that a fault in one version does not hide the faults elsewhere. */
export async function loadForCheck(dir: string): Promise<LoadedPackage> {
  const findings: CheckFinding[] = [];
  const broken = new Set<string>();
  try {
    const schemas: ApplicationSchema[] = [];
    for (const file of await listSchemaFiles(dir)) {
      try {
        schemas.push(...(await readSchemaFile(file)));
      } catch (error) {
        findings.push(findingFrom(error, "package", { file }));
      }
    }
    if (findings.length > 0) return { pkg: undefined, broken, findings };
    const source = await packageOf(dir, schemas);
    const options = schemaOptionsOf(source);
    const versions = source.versions.map((version) => {
      const faults = checkVersion(version, options);
      findings.push(...faults, ...checkPairing(version));
      if (faults.length === 0) return version;
      broken.add(version.name);
      return standIn(version, options);
    });
    if (!versions.some(({ served }) => served)) {
      const location = versions[0]?.locate(["served"]) ?? { file: dir };
      findings.push({ severity: "error", rule: "package", location, message: "no version is served" });
    }
    return { pkg: compilePackage({ ...source, versions }), broken, findings };
  } catch (error) {
    const finding = findingFrom(error, "package", { file: dir });
    const isKnown = findings.some(({ location }) => formatLocation(location) === formatLocation(finding.location));
    return { pkg: undefined, broken, findings: isKnown ? findings : [...findings, finding] };
  }
}

function standIn(version: PackageVersion, options: SchemaOptions): PackageVersion {
  const schema = clone(version.schema);
  dropRefused(schema, options);
  return { ...version, schema, conversion: { ...version.conversion, rules: [], to: undefined, from: undefined } };
}
