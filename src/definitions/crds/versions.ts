import { clusterCrd, object } from "./builders.js";
import { versionedFields } from "./definition.js";

export const APPLICATION_VERSIONS = { group: "cozystack.io", version: "v1alpha1", plural: "applicationversions" };

export const versionsCrd = clusterCrd({
  ...APPLICATION_VERSIONS,
  kind: "ApplicationVersions",
  hasStatus: false,
  schema: object("The versions of a kind. It has the name of the ApplicationDefinition, which has no place for them.", {
    spec: object("Written by `cozyschema build`.", versionedFields),
  }),
  columns: [
    { name: "Storage", type: "string", jsonPath: ".spec.versions[?(@.storage==true)].name" },
    { name: "Legacy", type: "string", jsonPath: ".spec.legacyDefault" },
  ],
});
