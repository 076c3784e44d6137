import { join } from "node:path";
import type { Catalog } from "../../definitions/types.js";
import { writeYaml } from "../../values/yaml/index.js";
import { exampleApplication } from "./example.js";
import { writePrivateFile } from "./private-file.js";

interface Tour {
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
export function commandsToTry({ dirs, catalog, group, state, kubeconfig }: Tour): string[] {
  const tours = catalog.definitions().map((definition, index) => {
    const { plural, converter } = definition;
    const versions = converter.versions.filter(({ served }) => served).map(({ name }) => name);
    const looking = versions.length === 0 ? [] : [`get ${plural}`, `explain ${plural}.spec`];
    const example = exampleApplication(dirs[index] ?? "", definition, group);
    if (example === undefined) return looking;
    const file = join(state, `example-${plural}.yaml`);
    writePrivateFile(file, writeYaml(example));
    const reading = versions.map((version) => `get ${plural}.${version}.${group} example -o yaml`);
    return [`apply -f ${quote(file)}`, ...reading, ...looking];
  });
  return [...(tours[0] ?? []), "get helmreleases -o yaml"].map(
    (line) => `kubectl --kubeconfig ${quote(kubeconfig)} ${line}`,
  );
}

function quote(path: string): string {
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}
