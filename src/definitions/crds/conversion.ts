import { clusterCrd, conditionColumn, conditions, list, object, text } from "./builders.js";
import { version } from "./definition.js";

export const CRD_CONVERSIONS = { group: "cozystack.io", version: "v1alpha1", plural: "crdconversions" };

const spec = object(
  "Written by `cozyschema build`.",
  {
    group: text("The CRD's API group."),
    kind: text("The CRD's kind."),
    versions: list("The CRD's versions. Each schema is that of a whole object.", version),
  },
  ["group", "kind", "versions"],
);

const status = object("Written by cozyschema.", {
  conditions: conditions("Accepted says whether this spec is in service."),
  lastGood: object("The last spec that loaded. It stays in service while a later one does not, also after a restart."),
});

export const conversionCrd = clusterCrd({
  ...CRD_CONVERSIONS,
  kind: "CRDConversion",
  hasStatus: true,
  schema: object("How the versions of a CRD convert. It has the name of that CRD.", { spec, status }),
  columns: [{ name: "Kind", type: "string", jsonPath: ".spec.kind" }, conditionColumn("Accepted")],
});
