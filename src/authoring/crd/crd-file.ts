import { CozyschemaError } from "../../values/errors.js";
import { stringAt } from "../../values/path.js";
import { isMap, type Values } from "../../values/value.js";
import { parseYamlDocuments } from "../../values/yaml/index.js";

/** The one CRD in a file, which may hold other objects too. */
export function findCrd(text: string | undefined, file: string): Values {
  const refuse = (detail: string): never => {
    throw new CozyschemaError(text === undefined ? "file" : "invalid-package", detail, { location: { file } });
  };
  const documents = parseYamlDocuments(text ?? refuse("not found"), file);
  const [crd, ...others] = documents.filter(isMap).filter(({ kind }) => kind === "CustomResourceDefinition");
  if (crd === undefined) return refuse("holds no CustomResourceDefinition");
  if (others.length > 0) refuse(`holds ${others.length + 1} CRDs; a package has one, so give each a file of its own`);
  if (crd.apiVersion !== "apiextensions.k8s.io/v1") refuse("the CRD's apiVersion must be apiextensions.k8s.io/v1");
  for (const path of [
    ["metadata", "name"],
    ["spec", "group"],
    ["spec", "names", "kind"],
  ]) {
    if (!stringAt(crd, ...path)) refuse(`the CRD has no ${path.join(".")}`);
  }
  return crd;
}
