import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Definition } from "../../definitions/types.js";
import { compareVersionPriority } from "../../values/names.js";
import { isMap, type Values } from "../../values/value.js";
import { parseValues } from "../../values/yaml/index.js";

/**
 * An application that the server will accept, in the oldest version for which the package has valid values: one of
 * its samples, or its values.yaml, or no values at all.
 */
export function exampleApplication(dir: string, definition: Definition, group: string): Values | undefined {
  const { converter, kind } = definition;
  const versions = converter.versions.filter(({ served }) => served).map(({ name }) => name);
  for (const version of versions.sort(compareVersionPriority).reverse()) {
    const folder = join(dir, "api", "samples", version);
    const samples = (attempt(() => readdirSync(folder)) ?? [])
      .map((name) => attempt(() => readValues(join(folder, name))))
      .filter(isMap);
    const defaults = attempt(() =>
      converter.convert(readValues(join(dir, "values.yaml")), { from: converter.storageVersion, to: version }),
    );
    const spec = [...samples.sort((left, right) => size(right) - size(left)), {}, defaults ?? {}].find((candidate) => {
      const isKnown = converter.version(version).compiled.unknownFields(candidate).length === 0;
      return isKnown && attempt(() => converter.write({ spec: candidate, version }));
    });
    if (spec !== undefined) return { apiVersion: `${group}/${version}`, kind, metadata: { name: "example" }, spec };
  }
  return undefined;
}

function readValues(file: string): Values {
  return parseValues(readFileSync(file, "utf8"), file);
}

function size(values: Values): number {
  return Object.keys(values).length;
}

/** A sample that is missing or wrong is for `check` to report. Here it is only passed over. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
