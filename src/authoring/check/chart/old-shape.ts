import { join } from "node:path";
import { withoutReservedKeys } from "../../../conversion/fields.js";
import type { Converter, Version } from "../../../conversion/types.js";
import type { OpenPackage } from "../../../definitions/package.js";
import { readTextFile } from "../../../definitions/text-file.js";
import { locateOffset, unlessRefused } from "../../../errors/errors.js";
import { ANY_KEY, formatPattern, nodeAtPattern } from "../../../values/path-pattern.js";
import type { Path } from "../../../values/path.js";
import { isEqual, type Values } from "../../../values/value.js";
import { parseValues } from "../../../values/yaml/index.js";
import { readValuesFile } from "../../chart.js";
import { signsAgainst } from "../../convert/values/version-signs.js";
import { pathOfError } from "../../../schema/paths.js";
import { readGeneratorCall } from "../../project/values-generator.js";
import type { CheckFinding } from "../finding.js";
import { commentedExamples } from "./commented-examples.js";

/** A field of some values that has the shape of another version than the storage version, and that version. */
export function findFieldOfOtherVersion(
  values: Values,
  converter: Converter,
): { field: string; version: string } | undefined {
  const spec = withoutReservedKeys(values);
  const storage = converter.version(converter.storageVersion);
  const mismatches = mismatchesIn(spec, storage);
  for (const version of mismatches.length === 0 ? [] : converter.versions) {
    const own = mismatchesIn(spec, version);
    const fitsHere = (path: Path): boolean =>
      describes(version, path) && !own.some((other) => isEqual([...other], path.slice(0, other.length)));
    const path =
      mismatches.find(fitsHere) ?? mismatches.find((each) => version !== storage && isFieldOfMapEntry(each, version));
    if (path) return { field: formatPattern(path), version: version.name };
  }
  // An open object takes any key, so there only the conversion can tell that one has moved.
  const [sign] = signsAgainst(spec, converter, converter.storageVersion);
  return sign && { field: formatPattern(sign.path), version: sign.owner };
}

/** Whether a place is a field of a version, or inside a free-form one. An open object's other keys are neither. */
function describes({ compiled }: Version, path: Path): boolean {
  const nodes = [...path.keys(), path.length].map((length) => nodeAtPattern(compiled.root, path.slice(0, length)));
  return nodes.at(-1) !== undefined || nodes.findLast((node) => node !== undefined)?.properties.size === 0;
}

/** In values that are half converted, `users[0].admin` is what is left of the old `users.*.admin`. */
function isFieldOfMapEntry(path: Path, { compiled }: Version): boolean {
  const pattern = path.map((step) => (typeof step === "number" ? ANY_KEY : step));
  return pattern.slice(0, -1).includes(ANY_KEY) && nodeAtPattern(compiled.root, pattern) !== undefined;
}

/** The keys that a version lacks, and the values of another type than it wants. */
function mismatchesIn(spec: Values, { compiled }: Version): Path[] {
  const { value, errors } = compiled.admit(spec);
  const wrongTypes = errors.filter(({ reason }) => reason === "FieldValueTypeInvalid");
  return [...wrongTypes.map(({ field }) => pathOfError(compiled.root, field, value)), ...compiled.unknownFields(spec)];
}

/** Finds what people wrote about an earlier shape of the values, and `build` cannot bring up to date. */
export async function checkOldShapes(pkg: OpenPackage): Promise<CheckFinding[]> {
  if (pkg.versions.length === 1) return [];
  const findings = [...(await readmeExamples(pkg)), ...(await valuesFileExamples(pkg)), ...(await generatorInput(pkg))];
  return findings.map((finding) => ({ severity: "warning", rule: "old-shape", ...finding }));
}

type OldShapeFinding = Pick<CheckFinding, "location" | "message">;

async function readmeExamples({ dir, converter }: OpenPackage): Promise<OldShapeFinding[]> {
  const file = join(dir, "README.md");
  const text = (await readTextFile(file))?.text ?? "";
  return [...text.matchAll(/^```ya?ml\s*$([^]*?)^```/gm)].flatMap(({ 1: example = "", index }) => {
    const values = unlessRefused(() => parseValues(example));
    // An example that names its version does not claim to be current.
    if (values === undefined || values._version !== undefined || values.apiVersion !== undefined) return [];
    const old = findFieldOfOtherVersion(values, converter);
    if (old === undefined) return [];
    return [{ location: { file, line: locateOffset(text, index).line }, message: adviceOnExample(old, converter) }];
  });
}

async function valuesFileExamples({ dir, converter }: OpenPackage): Promise<OldShapeFinding[]> {
  const { file, text } = await readValuesFile(dir);
  const fitsAVersion = (values: Values): boolean =>
    converter.versions.some((version) => mismatchesIn(withoutReservedKeys(values), version).length === 0);
  const findings = new Map<string, OldShapeFinding>();
  for (const { offset, commentOffset, readings, isOneLine } of commentedExamples(text)) {
    const values = readings.find(fitsAVersion) ?? (isOneLine ? undefined : readings.at(-1));
    const old = values && findFieldOfOtherVersion(values, converter);
    if (old === undefined) continue;
    const key = `${commentOffset} ${old.field}`;
    const location = { file, line: locateOffset(text, offset).line };
    if (!findings.has(key)) findings.set(key, { location, message: adviceOnExample(old, converter) });
  }
  return [...findings.values()];
}

function adviceOnExample({ field, version }: { field: string; version: string }, converter: Converter): string {
  return `this example has ${field} as ${version} does; write it as ${converter.storageVersion}, or give it _version: ${version}`;
}

/** cozyvalues-gen knows one version. It is right to keep it only as the source that `build --import` reads. */
async function generatorInput({ dir }: OpenPackage): Promise<OldShapeFinding[]> {
  const call = await readGeneratorCall(dir);
  if (call?.isImported && call.goTypes === undefined) return [];
  const places: OldShapeFinding[] = [];
  if (call !== undefined) {
    const advice =
      "run `cozyschema build .` instead, or drop its -g and follow it with `cozyschema build . --import values.schema.json`";
    places.push({ location: call.location, message: `cozyvalues-gen would overwrite what build wrote; ${advice}` });
  }
  const { file, text } = await readValuesFile(dir);
  const offset = text.search(/^## @(param|typedef|field) \{/m);
  if (offset >= 0 && !call?.isImported) {
    const message =
      "nothing keeps the @param and @field comments of this file current, since api/ is the source; remove them";
    places.push({ location: { file, line: locateOffset(text, offset).line }, message });
  }
  return places;
}
