// What a worker thread runs for the webhook.
import { type CrdConversion, parseCrdConversion } from "../definitions/crd-conversion.js";
import { KubeError } from "../kube/errors.js";
import { parseDeepJson } from "../values/json.js";
import { mapAt } from "../values/path.js";
import { convertObjects, type LookUp } from "./convert-objects.js";
import type { BatchResult, BatchTask } from "./large-objects.js";
import { objectsOf } from "./review-reader.js";

/** The conversions that this thread has compiled, by CRD. */
const compiled = new Map<string, { json: string; conversion: CrdConversion }>();

export default function convertBatch({ batch, desiredApiVersion, conversions }: BatchTask): BatchResult {
  const lookUp: LookUp = (_group, kind) => {
    const source = conversions.find((each) => each.kind === kind);
    if (source === undefined) return { crd: undefined, problem: "no CRDConversion is in service for the kind" };
    const { crd, json, part } = source;
    let known = compiled.get(crd);
    if (known?.json !== json) {
      known = { json, conversion: parseCrdConversion(mapAt(parseDeepJson(json)) ?? {}, part) };
      compiled.set(crd, known);
    }
    return { crd, conversion: known.conversion };
  };
  try {
    return { converted: convertObjects(objectsOf(batch), desiredApiVersion, lookUp) };
  } catch (error) {
    if (error instanceof KubeError) return { refusal: error.status };
    throw error;
  }
}
