import { join } from "node:path";
import { isProperty } from "../../../conversion/rules/field.js";
import type { Converter, Version } from "../../../conversion/types.js";
import type { OpenPackage } from "../../../definitions/package.js";
import { locateOffset } from "../../../errors/errors.js";
import { TemplateFailure } from "../../../template/failure.js";
import { parseTemplate } from "../../../template/parse/parser.js";
import type { TemplateTree } from "../../../template/parse/tree.js";
import { formatPattern, type PathPattern } from "../../../values/path-pattern.js";
import type { CheckFinding } from "../finding.js";
import { findUnknownReads, type UnknownRead } from "../unknown-reads.js";
import { readTemplates } from "./template-files.js";

/**
 * Finds where a chart's templates still read a field of an older version. Such a read is always empty, in branches that
 * no rendered input may reach. If the field has moved since the version that is `deployed`, a migration would change
 * what runs, and that is an error. A standalone chart may read it on purpose, to tell its users about the move.
 */
export async function checkOldReads(pkg: OpenPackage, deployed: string | undefined): Promise<CheckFinding[]> {
  const { converter } = pkg;
  if (converter.versions.length === 1 || pkg.crdFile !== undefined) return [];
  const storage = converter.version(converter.storageVersion);
  const others = converter.versions.filter((version) => version !== storage);
  const candidates = [...others.filter(({ name }) => name === deployed), ...others.toReversed()];
  const sources = await parseTemplates(pkg.dir);

  const findings = new Map<string, CheckFinding>();
  for (const read of findUnknownReads([...sources.keys()], storage.compiled.root, "Values")) {
    const [old] = candidates.flatMap((version) => fieldIn(version, read, converter));
    const source = sources.get(read.tree);
    if (old === undefined || source === undefined) continue;
    const field = formatPattern([...read.parent.path, read.key]);
    const places = old.places.map(formatPattern);
    // An open object carries over a field that its schema no longer names.
    if (places.includes(field)) continue;
    const outcome =
      places.length > 0 ? `in ${storage.name} it is ${places.join(" and ")}` : `${storage.name} has dropped it`;
    const { line } = locateOffset(source.text, read.offset);
    findings.set(`${source.file} ${line} ${field}`, {
      severity: old.version === deployed && places.length > 0 && pkg.mode !== "standalone" ? "error" : "warning",
      rule: "old-shape",
      location: { file: source.file, line },
      message: `this template reads ${field}, which is a field of ${old.version} and is now never set; ${outcome}`,
      field,
    });
  }
  return [...findings.values()];
}

/**
 * Where the field that a template reads has gone, if a version has it. Its parent may have moved as well: a read of
 * `broker.size` is one of the old `kafka.size` if `kafka` became `broker`.
 */
function fieldIn(
  version: Version,
  { parent, key }: UnknownRead,
  converter: Converter,
): { version: string; places: PathPattern[] }[] {
  const from = version.name;
  const to = converter.storageVersion;
  const parents = parent.path.length === 0 ? [] : converter.mapping({ from: to, to: from }).fields(parent.path);
  const field = [parent.path, ...parents]
    .map((path) => [...path, key])
    .find((path) => isProperty(version.compiled.root, path));
  return field === undefined ? [] : [{ version: from, places: converter.mapping({ from, to }).fields(field) }];
}

/** A template that does not parse is left out. Helm says what is wrong with it. */
async function parseTemplates(dir: string): Promise<Map<TemplateTree, { file: string; text: string }>> {
  const sources = new Map<TemplateTree, { file: string; text: string }>();
  for (const [name, text] of await readTemplates(dir)) {
    const file = join(dir, name);
    try {
      // A chart may call any of Helm's functions, and not only the pure ones.
      sources.set(
        parseTemplate(text, () => undefined),
        { file, text },
      );
    } catch (error) {
      if (!(error instanceof TemplateFailure)) throw error;
    }
  }
  return sources;
}
