import { randomUUID } from "node:crypto";
import { readCrd } from "../../src/authoring/crd/crd-file.js";
import { withVersions } from "../../src/authoring/crd/crd-files.js";
import { crdConversionOf } from "../../src/definitions/crd-conversion.js";
import { openPackage } from "../../src/definitions/package.js";
import { everydayValues } from "../inputs.js";

/** A CRD's package, what a cluster needs of it, and objects of it as kube-apiserver sends them. */
export async function openKind(dir: string) {
  const pkg = await openPackage(dir);
  const crd = withVersions(pkg, await readCrd(pkg));
  const { group, names } = crd.spec;

  function objects(name: string, count: number) {
    const version = pkg.converter.version(name);
    const apiVersion = `${group}/${name}`;
    const time = "2026-01-01T00:00:00Z";
    return everydayValues(version.schema.properties.spec, count).map((spec, index) => {
      const fieldsV1 = { "f:spec": Object.fromEntries(Object.keys(spec).map((key) => [`f:${key}`, {}])) };
      const metadata = {
        name: `${names.plural}-${index}`,
        uid: randomUUID(),
        resourceVersion: `${index}`,
        generation: 1,
        creationTimestamp: time,
        managedFields: [{ manager: "kubectl", operation: "Apply", apiVersion, time, fieldsType: "FieldsV1", fieldsV1 }],
      };
      return { apiVersion, kind: names.kind, metadata, ...version.compiled.normalize({ spec }) };
    });
  }

  function review(list: unknown[], to: string) {
    const request = { uid: "1", desiredAPIVersion: `${group}/${to}`, objects: list };
    return JSON.stringify({ apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview", request });
  }

  return { crd, conversion: crdConversionOf(crd, pkg.versions), objects, review };
}

export type Kind = Awaited<ReturnType<typeof openKind>>;

/** The objects of an answer. Throws if the review failed. */
export function convertedObjects(answer: Buffer) {
  const { result, convertedObjects: objects } = JSON.parse(answer.toString()).response;
  if (result.status !== "Success") throw new Error(`the review failed: ${result.message}`);
  return objects;
}
