import { groupBy } from "../../../host/group-by.js";
import { stringAt } from "../../../values/path.js";
import type { DraftFile, DocumentPlace } from "../draft.js";
import { groupOf } from "../identity.js";
import { fileNameOf, folderOf, resolveFrom } from "../input.js";
import type { Workspace } from "../workspace.js";
import { kustomizationsIn } from "./kustomize.js";

// What a HelmRelease's `valuesFrom` means: https://fluxcd.io/flux/components/helm/helmreleases/#values-references

const DEFAULT_KEY = "values.yaml";
const GENERATORS = { ConfigMap: "configMapGenerator", Secret: "secretGenerator" };

/** One ConfigMap or Secret that an entry of `valuesFrom` may mean. */
export interface ValuesSource {
  /** The object, or its generator in a kustomization. */
  object: DocumentPlace;
  /** Absent if it is encrypted, is not YAML, or is generated from a file that we were not given. */
  file: DraftFile | undefined;
}

/** Finds what the entries of `valuesFrom` refer to among the files. */
export class ValuesSources {
  /** ConfigMaps, Secrets and their generators, by kind and name. */
  readonly #byName: Map<string, { object: DocumentPlace; isGenerator: boolean }[]>;
  /** The same keys after a folder, for each that a release in that folder reads. */
  readonly #readBeside: Set<string>;

  constructor(
    private readonly workspace: Workspace,
    releases: readonly DocumentPlace[],
  ) {
    const written = workspace.objects
      .filter(({ value }) => groupOf(value) === "")
      .map((object) => ({
        object,
        isGenerator: false,
        key: referenceKey(object.at("kind").string, object.at("metadata")),
      }));
    const generated = Object.entries(GENERATORS).flatMap(([kind, field]) =>
      kustomizationsIn(workspace)
        .flatMap((top) => top.at(field).items)
        .map((object) => ({ object, isGenerator: true, key: referenceKey(kind, object) })),
    );
    this.#byName = groupBy([...written, ...generated], ({ key }) => key);
    const entries = releases.flatMap((release) => release.at("spec", "valuesFrom").items);
    this.#readBeside = new Set(entries.map((entry) => folderAt(entry) + referenceKey(entry.at("kind").string, entry)));
  }

  /** There can be several, since each overlay may bring its own. One that has a reader beside it is that reader's. */
  of(entry: DocumentPlace, release: DocumentPlace): ValuesSource[] {
    const key = referenceKey(entry.at("kind").string, entry);
    const valuesKey = entry.at("valuesKey").string || DEFAULT_KEY;
    const namespace = release.at("metadata", "namespace").string;
    const candidates = (this.#byName.get(key) ?? []).filter(({ object, isGenerator }) => {
      const own = (isGenerator ? object : object.at("metadata")).at("namespace").string;
      return own === undefined || namespace === undefined || own === namespace;
    });
    const usable = candidates.filter(
      ({ object }) => folderAt(object) === folderAt(release) || !this.#readBeside.has(folderAt(object) + key),
    );
    const sourceIn = ({ object, isGenerator }: (typeof candidates)[number]): ValuesSource[] => {
      const source = (isGenerator ? generatedSource : writtenSource)(object, valuesKey, this.workspace);
      return source ? [source] : [];
    };
    return (usable.length === 0 && candidates.length === 1 ? candidates : usable).flatMap(sourceIn);
  }
}

function referenceKey(kind: string | undefined, named: DocumentPlace): string {
  return JSON.stringify([kind, named.at("name").string]);
}

function folderAt({ input }: DocumentPlace): string {
  return folderOf(input.absolutePath);
}

function writtenSource(object: DocumentPlace, key: string, workspace: Workspace): ValuesSource | undefined {
  const place = ["stringData", "data"].map((field) => object.at(field, key)).find((each) => each.string !== undefined);
  if (place === undefined) return undefined;
  if (place.string?.startsWith("ENC[")) return { object, file: undefined };
  const isEncoded = stringAt(object.value, "kind") === "Secret" && place.path.at(-2) === "data";
  return { object, file: workspace.open(place, isEncoded ? "base64" : "utf8") };
}

/** A generator's `files` has `KEY=PATH`, or a path whose file name is the key. */
function generatedSource(generator: DocumentPlace, key: string, workspace: Workspace): ValuesSource | undefined {
  for (const { string: item = "" } of generator.at("files").items) {
    const path = item.slice(item.indexOf("=") + 1);
    if ((item.includes("=") ? item.slice(0, item.indexOf("=")) : fileNameOf(path)) !== key) continue;
    return { object: generator, file: workspace.fileAt(resolveFrom(folderAt(generator), path)) };
  }
  return undefined;
}
