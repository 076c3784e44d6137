import { kubeError, type KubeError } from "../../kube/errors.js";

export const JSON_TYPE = "application/json";
export const YAML_TYPE = "application/yaml";
export const JSON_PATCH = "application/json-patch+json";
export const MERGE_PATCH = "application/merge-patch+json";
export const STRATEGIC_MERGE_PATCH = "application/strategic-merge-patch+json";
export const APPLY_PATCH = "application/apply-patch+yaml";

/** How a client wants objects: whole, as rows of a table, or as their metadata alone. */
export interface Representation {
  form: "whole" | "table" | "metadata";
  /** The `apiVersion` of a table or of metadata. */
  apiVersion: string;
  isYaml: boolean;
}

interface MediaType {
  type: string;
  parameters: Map<string, string>;
}

export function parseMediaType(text: string): MediaType {
  const [type = "", ...parameters] = text.split(";").map((part) => part.trim());
  const pairs = parameters.map((parameter): [string, string] => {
    const [key = "", value = ""] = parameter.split("=");
    return [key, value];
  });
  return { type: type.toLowerCase(), parameters: new Map(pairs) };
}

/** The best entry of an `Accept` header that we can give. */
export function chooseRepresentation(accept: string | undefined): Representation | undefined {
  const quality = ({ parameters }: MediaType): number => Number(parameters.get("q") ?? 1);
  const offers = (accept || JSON_TYPE).split(",").map(parseMediaType);
  for (const { type, parameters } of offers.sort((left, right) => quality(right) - quality(left))) {
    if (![JSON_TYPE, YAML_TYPE, "application/*", "*/*"].includes(type)) continue;
    const isYaml = type === YAML_TYPE;
    const kind = parameters.get("as");
    const apiVersion = `${parameters.get("g")}/${parameters.get("v")}`;
    if (kind === undefined) return { form: "whole", apiVersion: "", isYaml };
    if (apiVersion !== "meta.k8s.io/v1" && apiVersion !== "meta.k8s.io/v1beta1") continue;
    if (kind === "Table") return { form: "table", apiVersion, isYaml };
    if (/^PartialObjectMetadata(List)?$/.test(kind)) return { form: "metadata", apiVersion, isYaml };
  }
  return undefined;
}

export function notAcceptable(): KubeError {
  const message = `only the following media types are accepted: ${JSON_TYPE}, ${YAML_TYPE}`;
  return kubeError({ code: 406, reason: "NotAcceptable", message });
}

export function unsupportedMediaType(accepted: readonly string[]): KubeError {
  const message = `the body of the request was in an unknown format - accepted media types include: ${accepted.join(", ")}`;
  return kubeError({ code: 415, reason: "UnsupportedMediaType", message });
}
