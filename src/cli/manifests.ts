import { Option } from "commander";
import { type Document, documentsOf } from "../authoring/convert/documents.js";
import type { InputFile } from "../authoring/convert/input.js";
import { readInputs } from "../authoring/convert/read-inputs.js";
import { objectsIn } from "../relations/manifests.js";
import { formatLocation } from "../errors/errors.js";
import { repeatable } from "./flags.js";
import { printWarnings } from "./output.js";

export interface ManifestFile {
  input: InputFile;
  documents: Document[];
}

/** `-f`, which may be repeated, for a command that otherwise works on a cluster. */
export function manifestsFlag(): Option {
  return new Option("-f, --filename <path>", "use manifests, not a cluster: a file, a folder, or - for standard input")
    .argParser(repeatable)
    .conflicts(["kubeconfig", "context"]);
}

/** Reads manifests, and warns of documents that look like none. */
export async function readManifestFiles(paths: readonly string[]): Promise<ManifestFile[]> {
  const inputs = await readInputs(paths, () => process.stdin);
  const files = inputs.map((input) => ({ input, documents: documentsOf(input) }));
  const named = files.flatMap(({ input, documents }) => (input.isFound ? [] : documents));
  const strays = named.filter(({ value }) => value !== null && objectsIn(value).length === 0);
  printWarnings(
    strays.map(({ locate }) => `${formatLocation(locate([]))}: no object with an apiVersion, a kind and a name`),
  );
  return files;
}
