import { existsSync } from "node:fs";
import { join } from "node:path";
import { FIRST_VERSION } from "../../definitions/definition.js";
import { readTextFile } from "../../definitions/text-file.js";
import { type Location, locateOffset } from "../../errors/errors.js";

/** Where a chart's Makefile runs cozyvalues-gen, which makes a schema and more from the comments of values.yaml. */
export interface GeneratorCall {
  location: Location;
  /** The Go file that it writes, with `{version}` for the version in its path. */
  goTypes: string | undefined;
  /** Whether the Makefile also gives a schema to `cozyschema build --import`. */
  isImported: boolean;
}

export async function readGeneratorCall(dir: string): Promise<GeneratorCall | undefined> {
  const file = join(dir, "Makefile");
  const text = (await readTextFile(file))?.text ?? "";
  const call = /^\t[^#\n]*\bcozyvalues-gen\s(.*)$/m.exec(text);
  if (call === null) return undefined;
  const goFile = /(?:^|\s)-g\s+["']?([^\s"']+\.go)/.exec(call[1] ?? "")?.[1];
  const pattern = goFile?.replace(`/${FIRST_VERSION}/`, "/{version}/");
  return {
    location: { file, line: locateOffset(text, call.index).line },
    goTypes: pattern?.includes("{version}") && isInPlace(dir, pattern) ? join(dir, pattern) : undefined,
    isImported: /^\t[^#\n]*\bbuild\b.*--import\b/m.test(text),
  };
}

/** A chart that was copied out of its repository still says `-g ../../../api/...`, which now leads to someone else's folder. */
function isInPlace(dir: string, pattern: string): boolean {
  return !pattern.startsWith("../") || existsSync(join(dir, pattern.slice(0, pattern.indexOf("{version}"))));
}
