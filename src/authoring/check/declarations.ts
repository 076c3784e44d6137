import type { VersionSource } from "../../conversion/types.js";
import { type PackageSource, schemaOptionsOf } from "../../definitions/package.js";
import { checkSchema } from "../../schema/index.js";
import type { SchemaOptions } from "../../schema/types.js";
import { compileTemplate } from "../../template/index.js";
import { type CheckFinding, findingFrom } from "./finding.js";

/** What is wrong with each version on its own. Loading a package stops at the first fault; this finds them all. */
export function checkDeclarations(source: PackageSource): CheckFinding[] {
  const { versions } = source;
  const findings = versions.flatMap((version) => [
    ...schemaFindings(version, schemaOptionsOf(source)),
    ...templateFindings(version),
  ]);
  const [oldest] = versions;
  if (
    oldest &&
    source.crdFile === undefined &&
    versions.length > 1 &&
    !versions.some(({ legacyDefault }) => legacyDefault)
  ) {
    const message = "no version has legacyDefault: true, so a release with no _version cannot be read";
    findings.push({ severity: "warning", rule: "package", location: oldest.locate(["version"]), message });
  }
  if (oldest && !versions.some(({ served }) => served)) {
    findings.push({
      severity: "error",
      rule: "package",
      location: oldest.locate(["served"]),
      message: "no version is served",
    });
  }
  return findings;
}

function schemaFindings({ schema, locate }: VersionSource, options: SchemaOptions): CheckFinding[] {
  return checkSchema(schema, options).map(({ path, field, message }) => ({
    severity: "error",
    rule: "schema",
    location: locate(["schema", ...path]),
    message: `${field || "schema"}: ${message}`,
  }));
}

function templateFindings({ name, conversion, locate }: VersionSource): CheckFinding[] {
  return (["to", "from"] as const).flatMap((direction): CheckFinding[] => {
    const place = ["conversion", direction];
    const text = conversion[direction];
    const other = direction === "to" ? "from" : "to";
    if (text === undefined) {
      if (conversion[other] === undefined) return [];
      const advice = `if carry-over is all that it needs, write ${direction}: "{}"`;
      const message = `the conversion of ${name} has "${other}" but no "${direction}"; ${advice}`;
      return [{ severity: "error", rule: "conversion", location: locate(["conversion"]), message }];
    }
    try {
      compileTemplate(text, { locate: (line, column) => locate(place, { line, column }) });
      return [];
    } catch (error) {
      return [findingFrom(error, "conversion", locate(place))];
    }
  });
}
