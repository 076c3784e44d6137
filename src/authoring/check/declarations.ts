import type { VersionSource } from "../../conversion/types.js";
import { checkStructuralSchema } from "../../schema/index.js";
import type { SchemaOptions } from "../../schema/types.js";
import { compileTemplate } from "../../template/index.js";
import { type CheckFinding, findingFrom } from "./finding.js";

/** What keeps a version from loading. Loading stops at the first fault; this finds them all. */
export function checkVersion(version: VersionSource, options: SchemaOptions): CheckFinding[] {
  return [...schemaFindings(version, options), ...templateFindings(version)];
}

/** A conversion with one template loads, but the other has most likely been forgotten. */
export function checkPairing({ name, conversion: { to, from }, locate }: VersionSource): CheckFinding[] {
  if ((to === undefined) === (from === undefined)) return [];
  const [present, absent] = to === undefined ? ["from", "to"] : ["to", "from"];
  const advice = `if carry-over is all that it needs, write ${absent}: "{}"`;
  const message = `the conversion of ${name} has "${present}" but no "${absent}"; ${advice}`;
  return [{ severity: "error", rule: "conversion", location: locate(["conversion"]), message }];
}

function schemaFindings({ schema, locate }: VersionSource, options: SchemaOptions): CheckFinding[] {
  return checkStructuralSchema(schema, options).map(({ path, field, message }) => ({
    severity: "error",
    rule: "schema",
    location: locate(["schema", ...path]),
    message: `${field || "schema"}: ${message}`,
  }));
}

function templateFindings({ conversion, locate }: VersionSource): CheckFinding[] {
  return (["to", "from"] as const).flatMap((direction): CheckFinding[] => {
    const place = ["conversion", direction];
    const text = conversion[direction];
    if (text === undefined) return [];
    try {
      compileTemplate(text, { locate: (line, column) => locate(place, { line, column }) });
      return [];
    } catch (error) {
      return [findingFrom(error, "conversion", locate(place))];
    }
  });
}
