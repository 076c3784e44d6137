import { clusterCrd, conditionColumn, object } from "./builders.js";
import { kindStatus } from "./definition.js";

export const ROLLOUTS = { group: "cozystack.io", version: "v1alpha1", plural: "applicationrollouts" };

export const rolloutCrd = clusterCrd({
  ...ROLLOUTS,
  kind: "ApplicationRollout",
  hasStatus: true,
  schema: object(
    "How far a kind's releases are migrated. It has the name of the ApplicationDefinition, and cozyschema creates it. " +
      "Its annotations pause and limit the migration.",
    { status: kindStatus },
  ),
  columns: [conditionColumn("Accepted"), conditionColumn("Migrated")],
});
