import { clusterCrd, count, object, text } from "./builders.js";

export const REVISIONS = { group: "cozystack.io", version: "v1alpha1", plural: "applicationdefinitionrevisions" };

const spec = object(
  "Written by cozyschema.",
  {
    format: count("The version of this layout."),
    definition: text("The name of the ApplicationDefinition."),
    sequence: count("Among the revisions of one kind, the highest was in service last."),
    uid: text("The uid of the ApplicationDefinition when this revision was last in service."),
    generation: count("Its generation at that time."),
    application: object("Its spec.application."),
    release: object("Its spec.release."),
  },
  ["format"],
);

export const revisionCrd = clusterCrd({
  ...REVISIONS,
  kind: "ApplicationDefinitionRevision",
  hasStatus: false,
  schema: object("A form of an ApplicationDefinition that has been in service. A rollback needs it.", { spec }),
  columns: [
    { name: "Kind", type: "string", jsonPath: ".spec.application.kind" },
    { name: "Sequence", type: "integer", jsonPath: ".spec.sequence" },
    { name: "Storage", type: "string", jsonPath: ".spec.application.versions[?(@.storage==true)].name" },
  ],
});
