/** What Kubernetes allows for all the annotations of one object. */
export const MAX_ANNOTATION_BYTES = 256 * 1024;

export function annotationsFit(annotations: Record<string, string>): boolean {
  return Buffer.byteLength(Object.entries(annotations).flat().join("")) <= MAX_ANNOTATION_BYTES;
}
