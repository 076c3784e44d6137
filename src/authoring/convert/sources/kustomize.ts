import { matchesLabels, parseLabelSelector } from "../../../kube/selectors.js";
import { compilePattern } from "../../../schema/patterns/pattern.js";
import { groupBy } from "../../../host/group-by.js";
import { stringAt, stringMapAt } from "../../../values/path.js";
import type { Value } from "../../../values/value.js";
import type { DraftDocument, DraftFile, DocumentPlace } from "../draft.js";
import { groupOf } from "../identity.js";
import { fileNameOf, folderOf, resolveFrom } from "../input.js";
import type { Workspace } from "../workspace.js";

// https://kubectl.docs.kubernetes.io/references/kustomize/kustomization/patches/

const FILE_NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

export interface KustomizePatch {
  /** A partial object, or a list of JSON Patch operations. Absent if its file is not among ours. */
  body: DocumentPlace | undefined;
  /** Where it is listed. */
  entry: DocumentPlace;
}

export function isKustomizationFile({ input }: DraftFile): boolean {
  return FILE_NAMES.includes(fileNameOf(input.absolutePath));
}

export function kustomizationsIn(workspace: Workspace): DocumentPlace[] {
  return workspace.files.filter(isKustomizationFile).flatMap(({ filled }) => filled.slice(0, 1));
}

/** Says which patches Kustomize applies to an object. */
export class KustomizeOverlays {
  readonly #byFolder: Map<string, DocumentPlace>;
  /** The kustomizations that list each file or folder among their resources. */
  readonly #users: Map<string, { top: DocumentPlace }[]>;
  /** The patches that Flux's own Kustomization objects add to whatever they deploy. */
  readonly #fluxPatches: KustomizePatch[];
  readonly #patchDocuments: Set<DraftDocument>;

  constructor(private readonly workspace: Workspace) {
    const tops = kustomizationsIn(workspace);
    this.#byFolder = new Map(tops.map((top) => [folderOf(top.input.absolutePath), top]));
    const resources = tops.flatMap((top) =>
      [...top.at("resources").items, ...top.at("bases").items].map((resource) => ({ top, path: pathOf(resource) })),
    );
    this.#users = groupBy(resources, ({ path }) => path);
    this.#fluxPatches = workspace.objects
      .filter(({ value }) => groupOf(value) === "kustomize.toolkit.fluxcd.io")
      .flatMap((object) => this.#patchesOf(object.at("spec")));
    const all = [...tops.flatMap((top) => this.#patchesOf(top)), ...this.#fluxPatches];
    this.#patchDocuments = new Set(all.flatMap(({ body }) => body?.document ?? []));
  }

  /** Whether a kustomization lists an object as a patch, so that it is no object of its own. */
  isPatch(object: DocumentPlace): boolean {
    return this.#patchDocuments.has(object.document);
  }

  /**
   * Each sequence of patches that an object gets on its way through some overlay. The first is the empty one, and a
   * sequence comes after the one that it continues.
   */
  chainsOf(object: DocumentPlace): KustomizePatch[][] {
    const chains: KustomizePatch[][] = [[]];
    const follow = (path: string, chain: KustomizePatch[], trail: readonly DocumentPlace[]): void => {
      const users = (this.#users.get(path) ?? []).filter(({ top }) => !trail.includes(top));
      for (const { top } of users) {
        const longer = extend(chain, this.#patchesWithComponents(top, []));
        follow(folderOf(top.input.absolutePath), longer, [...trail, top]);
      }
      // Which folder a Flux Kustomization deploys cannot be told without the repository's root.
      if (users.length === 0) for (const patch of this.#fluxPatches) extend(chain, [patch]);
    };
    const extend = (chain: KustomizePatch[], patches: readonly KustomizePatch[]): KustomizePatch[] => {
      let longest = chain;
      for (const patch of patches.filter((each) => isTarget(each, object))) {
        longest = [...longest, patch];
        chains.push(longest);
      }
      return longest;
    };
    follow(object.input.absolutePath, [], []);
    return chains;
  }

  #patchesWithComponents(top: DocumentPlace, trail: readonly DocumentPlace[]): KustomizePatch[] {
    if (trail.includes(top)) return [];
    const components = top.at("components").items.flatMap((item) => this.#byFolder.get(pathOf(item)) ?? []);
    const inherited = components.flatMap((component) => this.#patchesWithComponents(component, [...trail, top]));
    return [...inherited, ...this.#patchesOf(top)];
  }

  #patchesOf(top: DocumentPlace): KustomizePatch[] {
    const entries = ["patchesStrategicMerge", "patches", "patchesJson6902"].flatMap((field) => top.at(field).items);
    return entries.flatMap((entry): KustomizePatch[] => {
      const inline = entry.string?.includes("\n") ? entry : entry.at("patch");
      const path = entry.string === undefined ? entry.at("path") : entry;
      const file = inline.string === undefined ? this.workspace.fileAt(pathOf(path)) : this.workspace.open(inline);
      return file ? file.filled.map((body) => ({ body, entry })) : [{ body: undefined, entry }];
    });
  }
}

export function pathOf(reference: DocumentPlace): string {
  return resolveFrom(folderOf(reference.input.absolutePath), reference.string ?? "");
}

/** A patch names its object itself, unless its entry has a `target`. */
function isTarget({ body, entry }: KustomizePatch, object: DocumentPlace): boolean {
  const target = entry.at("target").value;
  if (target !== undefined) return isSelectedBy(target, object);
  const agreesOn = (...path: string[]): boolean => body?.at(...path).string === (object.at(...path).string ?? "");
  return body === undefined || (agreesOn("kind") && agreesOn("metadata", "name"));
}

/** The fields of a `target` or a `select` are patterns. */
export function isSelectedBy(target: Value | undefined, { value: object }: DocumentPlace): boolean {
  const kind = stringAt(object, "kind") ?? "";
  const name = stringAt(object, "metadata", "name") ?? "";
  const matches = (field: string, text: string): boolean =>
    compilePattern(`^(?:${stringAt(target, field) || ".*"})$`)(text);
  const selects = (field: string, metadata: string): boolean =>
    matchesLabels(parseLabelSelector(stringAt(target, field)), stringMapAt(object, "metadata", metadata));
  try {
    const isNamed = matches("kind", kind) && matches("name", name) && matches("group", groupOf(object));
    return isNamed && selects("labelSelector", "labels") && selects("annotationSelector", "annotations");
  } catch {
    // Kustomize refuses such a target too, so the patch reaches nothing.
    return false;
  }
}
