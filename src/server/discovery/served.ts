import type { Version } from "../../conversion/types.js";
import type { Catalog, Definition } from "../../definitions/types.js";
import { compareVersionPriority } from "../../apimachinery/names.js";
import { unavailable } from "../failures.js";

export interface ServedKind {
  definition: Definition;
  version: Version;
}

/** To a garbage collector, 404 means that an owner is gone. So while nothing is known, the answer is 503. */
export function assertLoaded(catalog: Catalog): void {
  if (!catalog.isLoaded) throw unavailable("the application definitions have not been loaded yet");
}

/** The versions in which any kind is served, the preferred one first. */
export function servedVersions(catalog: Catalog): string[] {
  const versions = catalog.definitions().flatMap(({ converter }) => converter.versions.filter(({ served }) => served));
  return [...new Set(versions.map(({ name }) => name))].sort(compareVersionPriority);
}

export function servedKinds(catalog: Catalog, versionName: string): ServedKind[] {
  return catalog.definitions().flatMap((definition) => {
    const version = definition.converter.versions.find(({ name, served }) => served && name === versionName);
    return version === undefined ? [] : [{ definition, version }];
  });
}
