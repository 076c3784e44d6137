import { clusterCrd, conditionColumn, conditions, count, flag, list, map, object, text } from "./builders.js";

export const DEFINITIONS = { group: "cozystack.io", version: "v1alpha1", plural: "applicationdefinitions" };

const conversion = object("How this version converts to its target and back.", {
  target: text("The version that the rules and templates convert to and from. The default is the storage version."),
  rules: list("What changed, one line for both directions.", object("A move, split, join, add or drop.")),
  to: text("A Go template from this version's values to the target's."),
  from: text("A Go template from the target's values to this version's."),
  losses: list(
    "What this version can say and its target cannot.",
    object("A declared loss.", { path: text("The field."), reason: text("Shown to whoever sets the field.") }),
  ),
  tightened: list(
    "Fields of which the target refuses some values that this version accepts, or that it newly requires.",
    object("A tightened field.", { path: text("The field."), reason: text("Why the target is stricter.") }),
  ),
});

export const version = object(
  "One version of the kind.",
  {
    name: text("Such as v1alpha1."),
    served: flag("Whether clients can use this version."),
    storage: flag("Whether releases are migrated to this version. Exactly one version says so."),
    deprecated: flag("Whether clients of this version get a warning."),
    deprecationWarning: text("The text of that warning."),
    schema: object("The structural OpenAPI schema of the values."),
    chartDefaults: object("What the chart's values.yaml says beyond the schema's defaults."),
    conversion,
  },
  ["name"],
);

/** In a definition's `spec.application`, or in the `spec` of an ApplicationVersions. */
export const versionedFields = {
  legacyDefault: text("The version of a release whose values have no _version."),
  versions: list("Without this list the kind has one version, v1alpha1.", version),
  views: list("How a form shows each version.", object("The spec of an ApplicationView.")),
};

const application = object(
  "The kind that tenants see.",
  {
    kind: text("Such as Postgres."),
    singular: text("Such as postgres."),
    plural: text("Such as postgreses."),
    openAPISchema: text("A schema as JSON text: that of v1alpha1 while it is served, else of the storage version."),
    ...versionedFields,
  },
  ["kind", "openAPISchema", "plural", "singular"],
);

const chartRef = object(
  "The Flux source of the chart.",
  {
    apiVersion: text("The source's API version."),
    kind: text("The source's kind.", { enum: ["OCIRepository", "HelmChart", "ExternalArtifact"] }),
    name: text("The source's name.", { minLength: 1, maxLength: 253 }),
    namespace: text("The default is the namespace of each release.", { minLength: 1, maxLength: 63 }),
  },
  ["kind", "name"],
);

const release = object(
  "How an application is stored as a HelmRelease.",
  {
    prefix: text("Goes in front of the application's name.", { pattern: "^[a-z0-9-]*$" }),
    chartRef,
    labels: map("Set on every release.", { type: "string" }),
    healthCheckExprs: list("Copied to every release.", object("A health check, as Flux takes it.")),
    waitStrategy: text("How Flux waits for a release's objects.", { enum: ["poller", "legacy"] }),
  },
  ["chartRef", "prefix"],
);

/** The status of a kind, on its definition or on its ApplicationRollout. */
export const kindStatus = object("Written by cozyschema.", {
  conditions: conditions(
    "Accepted says whether this spec is in service, and Migrated whether every release is migrated and Flux has upgraded it.",
  ),
  releases: object("How many releases the kind has.", {
    goal: text("The version that they are being migrated to."),
    total: count("All of them."),
    versions: map("By the version that they are stored in.", { type: "integer" }),
    states: map("By how far their migration is.", { type: "integer" }),
    upgrades: map("Those that were migrated, by Flux's verdict: awaiting, ready or failed.", { type: "integer" }),
    contested: list("Some of those that another writer keeps changing back.", object("A release and the reason.")),
  }),
  charts: list("The version that each chart in use expects.", object("An artifact's digest and expectsVersion.")),
});

const spec = object(
  "The kind, its releases, and what the platform shows of them.",
  {
    application,
    release,
    dashboard: object("How the dashboard presents the kind."),
    secrets: object("Which Secrets of an application its tenant sees."),
    services: object("Which Services of an application its tenant sees."),
    ingresses: object("Which Ingresses of an application its tenant sees."),
  },
  ["application", "release"],
);

export const definitionCrd = clusterCrd({
  ...DEFINITIONS,
  kind: "ApplicationDefinition",
  hasStatus: true,
  schema: object("A Helm chart that is offered as a Kubernetes kind.", { spec, status: kindStatus }),
  columns: [
    { name: "Kind", type: "string", jsonPath: ".spec.application.kind" },
    conditionColumn("Accepted"),
    conditionColumn("Migrated"),
  ],
});
