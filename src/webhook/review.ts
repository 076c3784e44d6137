import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { ObjectConverter } from "../conversion/object-converter.js";
import { badRequest } from "../kube/errors.js";
import { objectKey } from "../kube/informer.js";
import { convertObject } from "../releases/custom-object.js";
import { CozyschemaError } from "../values/errors.js";
import { splitApiVersion } from "../values/names.js";
import { stringAt, valueAt } from "../values/path.js";
import { isMap, type Value, type Values } from "../values/value.js";

const REVIEW = { apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview" };
/** How long a large review may keep other requests waiting. */
const SLICE_MS = 10;

/** Gives the converter of a kind, or throws why there is none. */
export type FindConverter = (group: string, kind: string) => ObjectConverter;

/** Answers a ConversionReview. As the protocol has it, one object that fails fails them all. */
export async function answerReview(review: Value, findConverter: FindConverter): Promise<Values> {
  const uid = stringAt(review, "request", "uid");
  const desired = stringAt(review, "request", "desiredAPIVersion");
  const objects = valueAt(review, "request", "objects") ?? [];
  const isReview = stringAt(review, "apiVersion") === REVIEW.apiVersion && stringAt(review, "kind") === REVIEW.kind;
  if (!isReview || uid === undefined || desired === undefined || !Array.isArray(objects) || !objects.every(isMap)) {
    throw badRequest(
      `expected a ${REVIEW.kind} of ${REVIEW.apiVersion} with request.uid, desiredAPIVersion and objects`,
    );
  }

  const convertedObjects: Values[] = [];
  let sliceStart = performance.now();
  for (const object of objects) {
    const kind = stringAt(object, "kind") ?? "";
    try {
      const { group } = splitApiVersion(stringAt(object, "apiVersion") ?? "");
      if (group !== splitApiVersion(desired).group)
        throw new CozyschemaError("unknown-version", "it is of another API group");
      convertedObjects.push(convertObject(findConverter(group, kind), object, desired));
    } catch (error) {
      if (!(error instanceof CozyschemaError)) throw error;
      const message = `cannot convert ${kind} ${objectKey(object)} to ${desired}: ${error.message}`;
      return { ...REVIEW, response: { uid, result: { status: "Failure", message } } };
    }
    if (performance.now() - sliceStart < SLICE_MS) continue;
    await yieldToOthers();
    sliceStart = performance.now();
  }
  return { ...REVIEW, response: { uid, result: { status: "Success" }, convertedObjects } };
}
