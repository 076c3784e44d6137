import { readFileSync } from "node:fs";
import { sharedPath } from "./files.js";
import { helmReleaseSchema } from "./helm-release-schema.js";

interface CrdOptions {
  group: string;
  kind: string;
  plural?: string;
  versions?: string[];
  scope?: "Namespaced" | "Cluster";
  shortNames?: string[];
  hasStatusSubresource?: boolean;
}

/** A CRD that accepts any content. Its first version is the storage version. */
export function openCrd(options: CrdOptions) {
  const { group, kind, plural = `${kind.toLowerCase()}s`, versions = ["v1"], scope = "Namespaced" } = options;
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: {
      name: `${plural}.${group}`,
      annotations: group.endsWith(".k8s.io") ? { "api-approved.kubernetes.io": "unapproved, for tests" } : {},
    },
    spec: {
      group,
      scope,
      names: { kind, plural, singular: kind.toLowerCase(), shortNames: options.shortNames ?? [] },
      versions: versions.map((name, index) => ({
        name,
        served: true,
        storage: index === 0,
        subresources: options.hasStatusSubresource ? { status: {} } : {},
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      })),
    },
  };
}

const STAND_INS = {
  helmreleases: { group: "helm.toolkit.fluxcd.io", kind: "HelmRelease", versions: ["v2"], shortNames: ["hr"] },
  externalartifacts: { group: "source.toolkit.fluxcd.io", kind: "ExternalArtifact" },
  applications: { group: "app.k8s.io", kind: "Application", versions: ["v1beta1"], shortNames: ["app"] },
};

export type KnownCrd = keyof typeof STAND_INS;

/** The manifest of another project's CRD: the real one when ../shared has it, otherwise a stand-in. */
export function knownCrd(name: KnownCrd) {
  const path = sharedPath("crds", `${name}.yaml`);
  if (path !== undefined) return readFileSync(path, "utf8");
  const crd = openCrd({ ...STAND_INS[name], hasStatusSubresource: true });
  // We write HelmReleases, so their stand-in must refuse what the real CRD refuses.
  if (name === "helmreleases") crd.spec.versions[0].schema.openAPIV3Schema = helmReleaseSchema;
  return JSON.stringify(crd);
}
