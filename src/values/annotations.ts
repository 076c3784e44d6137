import { mapAt } from "./path.js";
import { filterKeys, setOwn, type Values } from "./value.js";

/** What Kubernetes allows for all the annotations of one object. */
export const MAX_ANNOTATION_BYTES = 256 * 1024;

export function annotationsFit(annotations: Record<string, string>): boolean {
  return Buffer.byteLength(Object.entries(annotations).flat().join("")) <= MAX_ANNOTATION_BYTES;
}

/** A copy of an object with one annotation set, or without it. As in Kubernetes, no empty map is left behind. */
export function withAnnotation(object: Values, key: string, text: string | undefined): Values {
  const metadata = filterKeys(mapAt(object, "metadata"), () => true);
  const annotations = filterKeys(mapAt(metadata, "annotations"), (other) => text !== undefined || other !== key);
  if (text !== undefined) setOwn(annotations, key, text);
  if (Object.keys(annotations).length > 0) metadata.annotations = annotations;
  else delete metadata.annotations;
  return { ...object, metadata };
}
