import type { Converter, Version } from "../../../conversion/types.js";
import type { Location } from "../../../errors/errors.js";
import { compareSchemas } from "../../diff/compare-schemas.js";
import type { CheckFinding } from "../finding.js";

/** What a package no longer does that its clients and stored releases could rely on at `ref`. */
export function checkCompatibility(old: Converter, current: Converter, ref: string): CheckFinding[] {
  const storage = current.version(current.storageVersion);
  const findings = old.versions.flatMap((before) => {
    const after = current.versions.find(({ name }) => name === before.name);
    return after ? compareVersion(before, after, ref) : [dropped(before, storage.locate(["version"]), ref)];
  });
  const legacy = current.versions.find(({ name }) => name === old.legacyDefault);
  if (legacy && current.legacyDefault !== legacy.name) {
    const message = `releases with no _version were ${legacy.name} at ${ref}; keep legacyDefault: true on it`;
    findings.push({ severity: "error", rule: "breaking", location: legacy.locate(["legacyDefault"]), message });
  }
  return findings;
}

function compareVersion(before: Version, after: Version, ref: string): CheckFinding[] {
  const changes = compareSchemas(before.compiled.root, after.compiled.root).filter(({ breaking }) => breaking);
  const findings = changes.map(({ field, message, schemaPath }): CheckFinding => ({
    severity: "error",
    rule: "breaking",
    location: after.locate(["schema", ...schemaPath]),
    message: `${field || "the schema"} ${message}, which breaks ${after.name} as it was at ${ref}; make the change in a new version`,
    ...(field !== "" && { field }),
  }));
  if (before.served && !after.served) {
    const message = `${after.name} is no longer served; clients that still use it will get 404`;
    findings.push({ severity: "warning", rule: "breaking", location: after.locate(["served"]), message });
  }
  return findings;
}

/** A version is retired in two steps: first it is not served, then it goes. */
function dropped({ name, served, storage }: Version, location: Location, ref: string): CheckFinding {
  const isInUse = served || storage;
  const advice = isInUse
    ? `it was in use at ${ref}, so keep it with a conversion, and served: false if need be`
    : "make sure that no cluster has one";
  const message = `${name} is dropped, so whatever is stored in it has no conversion path; ${advice}`;
  return { severity: isInUse ? "error" : "warning", rule: "breaking", location, message };
}
