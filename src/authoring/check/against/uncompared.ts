import type { OpenPackage } from "../../../definitions/package.js";
import { formatPattern, isWithin, type PathPattern } from "../../../values/path-pattern.js";
import { signsOf } from "../../convert/values/version-signs.js";
import { valuesReferences } from "../../values-references.js";
import { readTemplates } from "../chart/template-files.js";
import type { CheckFinding } from "../finding.js";
import type { OldPackage } from "./old-package.js";

/**
 * Warns of the fields that the proof never compared because the old chart refused them, if the change bears on them.
 * The others are only named in the summary: a field that needs `lookup` can never be compared, and should not fail
 * every `--strict`.
 */
export async function reportUncompared(
  fields: readonly PathPattern[],
  { old, pkg }: { old: OldPackage; pkg: OpenPackage },
): Promise<CheckFinding[]> {
  if (fields.length === 0) return [];
  const signs = signsOf(pkg.converter, { from: old.converter.storageVersion, to: pkg.converter.storageVersion });
  const templates = await changedTemplates(old.dir, pkg.dir);
  return fields.flatMap((pattern): CheckFinding[] => {
    const field = formatPattern(pattern);
    const isConverted = signs.some((sign) => isWithin(sign.pattern, pattern) || isWithin(pattern, sign.pattern));
    const reader = templates.find(({ reads }) => reads.some((read) => isWithin(read, pattern)));
    if (!isConverted && reader === undefined) return [];
    const cause = reader ? `${reader.name} reads it and has changed` : "the conversion changes it";
    const message = `${field} was never compared, although ${cause}; add a sample with it that the chart at ${old.ref} renders`;
    return [{ severity: "warning", rule: "manifests", location: { file: pkg.dir }, message, field }];
  });
}

/** The old templates that are gone or differ, each with the fields that it names. */
async function changedTemplates(oldDir: string, newDir: string): Promise<{ name: string; reads: string[][] }[]> {
  const current = await readTemplates(newDir);
  const changed = [...(await readTemplates(oldDir))].filter(([name, text]) => text !== current.get(name));
  return changed.map(([name, text]) => ({ name, reads: valuesReferences(text) }));
}
