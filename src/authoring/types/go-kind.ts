import { readDefinition } from "../../definitions/definition-file.js";
import type { OpenPackage } from "../../definitions/package.js";
import { DEFAULT_GROUP } from "../../releases/identity.js";
import { stringAt } from "../../values/path.js";
import { readCrd } from "../crd/crd-file.js";
import type { GoOptions } from "./go.js";

/** What a package's objects are called in the API. A CRD names its own group. */
export async function apiKindOf(
  pkg: OpenPackage,
  options: { group?: string | undefined; definition?: string | undefined },
): Promise<Pick<GoOptions, "group" | "kind" | "isCrd">> {
  const crd = await readCrd(pkg);
  if (crd !== undefined) {
    const [group = "", kind = ""] = [stringAt(crd, "spec", "group"), stringAt(crd, "spec", "names", "kind")];
    return { group, kind, isCrd: true };
  }
  const kind = stringAt(await readDefinition(pkg, options.definition), "spec", "application", "kind") ?? pkg.name;
  return { group: options.group ?? DEFAULT_GROUP, kind, isCrd: false };
}
