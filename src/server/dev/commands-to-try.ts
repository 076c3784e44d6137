import { compareVersionPriority } from "../../apimachinery/names.js";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Catalog, Definition } from "../../definitions/types.js";
import { isMap, type Values } from "../../values/value.js";
import { parseValues, writeYaml } from "../../values/yaml/index.js";
import { writePrivateFile } from "./private-file.js";

interface DevSession {
  /** The folders of the catalog's definitions, in its order. */
  dirs: readonly string[];
  catalog: Catalog;
  group: string;
  state: string;
  kubeconfig: string;
}

/**
 * Writes an example manifest for each kind, and gives command lines that show the first kind. Each line names the
 * kubeconfig, so that none can reach the user's real cluster.
 */
export function commandsToTry({ dirs, catalog, group, state, kubeconfig }: DevSession): string[] {
  const commandsByKind = catalog.definitions().map((definition, index) => {
    const { plural, converter } = definition;
    const versions = converter.versions.filter(({ served }) => served).map(({ name }) => name);
    const listAndExplain = versions.length === 0 ? [] : [`get ${plural}`, `explain ${plural}.spec`];
    const example = exampleApplication(dirs[index] ?? "", definition, group);
    if (example === undefined) return listAndExplain;
    const file = join(state, `example-${plural}.yaml`);
    writePrivateFile(file, writeYaml(example));
    const getInEachVersion = versions.map((version) => `get ${plural}.${version}.${group} example -o yaml`);
    return [`apply -f ${shellQuote(file)}`, ...getInEachVersion, ...listAndExplain];
  });
  return [...(commandsByKind[0] ?? []), "get helmreleases -o yaml"].map(
    (line) => `kubectl --kubeconfig ${shellQuote(kubeconfig)} ${line}`,
  );
}

function shellQuote(path: string): string {
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

/**
 * An application that the server will accept, in the oldest version for which the package has valid values: one of
 * its samples, or its values.yaml, or no values at all.
 */
function exampleApplication(dir: string, definition: Definition, group: string): Values | undefined {
  const { converter, kind } = definition;
  const versions = converter.versions.filter(({ served }) => served).map(({ name }) => name);
  for (const version of versions.sort(compareVersionPriority).reverse()) {
    const folder = join(dir, "api", "samples", version);
    const samples = (unlessItFails(() => readdirSync(folder)) ?? [])
      .map((name) => unlessItFails(() => readValues(join(folder, name))))
      .filter(isMap);
    const defaults = unlessItFails(() =>
      converter.convert(readValues(join(dir, "values.yaml")), { from: converter.storageVersion, to: version }),
    );
    const spec = [...samples.sort((left, right) => size(right) - size(left)), {}, defaults ?? {}].find((candidate) => {
      const isKnown = converter.version(version).compiled.unknownFields(candidate).length === 0;
      return isKnown && unlessItFails(() => converter.write({ spec: candidate, version }));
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
function unlessItFails<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
