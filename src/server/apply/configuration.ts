import { formatSteps, listParts } from "../../conversion/ownership/field-set.js";
import { badRequest } from "../../kube/errors.js";
import type { SchemaNode } from "../../schema/types.js";
import { unlessRefused } from "../../errors/errors.js";
import { parseJson } from "../../values/json.js";
import { formatPath, valueAt } from "../../values/path.js";
import { isMap, type Value, type Values } from "../../values/value.js";
import { decodeAs } from "../resource/decode.js";
import type { WriteOptions } from "../resource/options.js";
import { readSubmitted, unknownFields } from "../resource/submitted.js";
import type { WorkScope } from "../types.js";
import { applicationNode, ownable } from "./snapshot.js";

const MAX_FAULTS = 100;

/** Reads what a manager applies. An unknown field is refused whatever `fieldValidation` says, as for a CRD. */
export function readConfiguration(
  scope: WorkScope,
  text: string,
  options: WriteOptions,
): { body: Values; configuration: Values } {
  // Most clients send JSON under YAML's media type, and JSON is read many times faster.
  const decoded = decodeAs(unlessRefused(() => parseJson(text)) === undefined ? "yaml" : "json", text);
  const body = decoded.value;
  if (!isMap(body)) throw badRequest("error decoding YAML: the body is not an object");
  const { kind } = scope.definition;
  if (body.kind !== kind) throw badRequest(`invalid object type: the kind must be ${kind}`);
  if ((valueAt(body, "metadata", "managedFields") ?? null) !== null) {
    throw badRequest("metadata.managedFields must be nil");
  }
  const configuration = readSubmitted(scope, decoded, { ...options, fieldValidation: "Ignore" });
  const faults = [
    ...unknownFields(scope, body).map((path) => `.${formatPath(path)}: field not declared in schema`),
    ...duplicateItems(ownable(configuration), applicationNode(scope.version), []),
    ...(options.fieldValidation === "Strict" ? decoded.strictErrors : []),
  ];
  if (faults.length > 0)
    throw badRequest(`failed to create typed patch object: ${faults.slice(0, MAX_FAULTS).join("; ")}`);
  if (options.fieldValidation === "Warn")
    for (const strictError of decoded.strictErrors) scope.call.warnings.add(strictError);
  return { body, configuration };
}

function duplicateItems(value: Value, node: SchemaNode | undefined, steps: readonly string[]): string[] {
  const seen = new Set<string>();
  return (listParts(value, node) ?? []).flatMap(([step, part]) => {
    if (seen.has(step)) return [`${formatSteps(steps)}: duplicate entries for key ${formatSteps([step])}`];
    seen.add(step);
    return duplicateItems(part.value, part.node, [...steps, step]);
  });
}
