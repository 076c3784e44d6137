import { utf8Length } from "../host/index.js";
import { mapAt, stringMapAt } from "../values/path.js";
import { copyMap, filterKeys, setOwn, type Values } from "../values/value.js";

/**
 * What Kubernetes allows for all the annotations of one object.
 * https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/api/validation/objectmeta.go
 */
export const MAX_ANNOTATION_BYTES = 256 * 1024;

export function annotationsFit(annotations: Record<string, string>): boolean {
  let bytes = 0;
  for (const key in annotations) bytes += utf8Length(key) + utf8Length(annotations[key] ?? "");
  return bytes <= MAX_ANNOTATION_BYTES;
}

/** A copy of an object with one annotation set, or without it. As in Kubernetes, no empty map is left behind. */
export function withAnnotation(object: Values, key: string, text: string | undefined): Values {
  const annotations = filterKeys(
    mapAt(object, "metadata", "annotations"),
    (other) => text !== undefined || other !== key,
  );
  if (text !== undefined) setOwn(annotations, key, text);
  const hasAnnotations = Object.keys(annotations).length > 0;
  const metadata = filterKeys(mapAt(object, "metadata"), (field) => hasAnnotations || field !== "annotations");
  if (hasAnnotations) metadata.annotations = annotations;
  const copy = copyMap(object);
  copy.metadata = metadata;
  return copy;
}

export function annotationsOf(object: Values): Record<string, string> {
  return stringMapAt(object, "metadata", "annotations");
}
