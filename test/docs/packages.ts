// The charts and schemas that the manual's examples take for granted.
import { parseValues } from "../../src/index.js";
import { chartFile, versionFile } from "../authoring/packages.js";
import { boolean, integer, list, map, object, string } from "../conversion/build.js";
import { childOf, object as manifest } from "../relations/objects.js";
import { block } from "./pages.js";

const strings = list(string);
const oneOf = (...members: string[]) => ({ ...string, enum: members });

/** What a map of objects with these fields becomes. */
export const listOf = (fields) =>
  list(object({ name: string, ...fields }, { required: ["name"] }), {
    "x-kubernetes-list-type": "map",
    "x-kubernetes-list-map-keys": ["name"],
  });

export function within(folder: string, files: Record<string, string>) {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
}

const configMap = (data: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  ${data}\n`;

/** A chart that has never heard of cozyschema. */
export const plainChart = (name: string) => ({
  "Chart.yaml": chartFile(name),
  "values.yaml": "# How large the volume is.\nsize: 10Gi\n",
  "templates/settings.yaml": configMap("volume: {{ quote .Values.size }}"),
});

/** A recipe that shows the schemas which it needs. */
function withOwnFields(recipe: string) {
  const { oldFields, newFields } = parseValues(recipe);
  return { recipe, older: oldFields, newer: newFields };
}

/** The recipes of docs/conversions.md, with the properties of the two versions. */
export const RECIPES = {
  rename: {
    recipe: block("conversions", "new: { volumeSize"),
    templates: block("conversions", "volumeSize: {{"),
    older: { size: string },
    newer: { volumeSize: string },
  },
  move: {
    recipe: block("conversions", "to: volume.size"),
    templates: block("conversions", "{{ .volume.size }}"),
    older: { size: string, volume: object({ class: string }, { default: {} }) },
    newer: { volume: object({ size: string, class: string }, { default: {} }) },
  },
  flatten: {
    recipe: block("conversions", "to: admins"),
    templates: block("conversions", "admins: {{"),
    older: { roles: object({ admin: strings, readonly: strings }, { default: {} }) },
    newer: { admins: strings, readers: strings },
  },
  "map-to-list": {
    recipe: block("conversions", "key: name"),
    templates: block("conversions", "range .users"),
    older: { users: map(object({ password: string }), { default: {} }) },
    newer: { users: { ...listOf({ password: string }), default: [] } },
  },
  enum: {
    recipe: block("conversions", "to: runStrategy"),
    templates: block("conversions", "ternary"),
    older: { running: { ...boolean, default: true } },
    newer: { runStrategy: { ...oneOf("Always", "Halted", "Manual"), default: "Always" } },
  },
  split: { ...withOwnFields(block("conversions", "split: endpoint")), templates: block("conversions", "splitList") },
  unit: withOwnFields(block("conversions", "unit: [s, duration]")),
  drop: {
    recipe: block("conversions", "drop: isolated"),
    older: { isolated: boolean, replicas: integer },
    newer: { replicas: integer },
  },
  add: {
    recipe: block("conversions", "add: version"),
    older: { replicas: integer },
    newer: { replicas: integer, version: { ...oneOf("v3.13", "v4.2"), default: "v4.2" } },
  },
};

/** The two versions between which the first rules of docs/rules.md convert. */
export const OVERVIEW = {
  older: {
    size: string,
    databases: map(object({ roles: object({ admin: strings }, { default: {} }) })),
    isolated: boolean,
    ...RECIPES.enum.older,
  },
  newer: {
    volume: object({ size: string }),
    databases: listOf({ admins: strings }),
    version: RECIPES.add.newer.version,
    ...RECIPES.enum.newer,
  },
};

/** A CRD whose last version is the storage version, given the schema of each. */
export function crdOf(group: string, kind: string, schemas: Record<string, object>) {
  const singular = kind.toLowerCase();
  const versions = Object.entries(schemas).map(([name, openAPIV3Schema], index, all) => {
    return { name, served: true, storage: index === all.length - 1, schema: { openAPIV3Schema } };
  });
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${singular}s.${group}` },
    spec: { group, scope: "Namespaced", names: { kind, singular, plural: `${singular}s` }, versions },
  };
}

/** The fields of cert-manager's Certificate that changed. */
export const CERTIFICATE = crdOf("cert-manager.io", "Certificate", {
  v1alpha2: object({
    spec: object(
      {
        secretName: string,
        uriSANs: strings,
        emailSANs: strings,
        organization: strings,
        keySize: integer,
        keyAlgorithm: oneOf("rsa", "ecdsa"),
        keyEncoding: oneOf("pkcs1", "pkcs8"),
      },
      { required: ["secretName"] },
    ),
  }),
  v1: object(
    {
      spec: object(
        {
          secretName: string,
          uris: strings,
          emailAddresses: strings,
          subject: object({ organizations: strings }),
          privateKey: object({
            size: integer,
            algorithm: oneOf("RSA", "ECDSA", "Ed25519"),
            encoding: oneOf("PKCS1", "PKCS8"),
          }),
        },
        { required: ["secretName"] },
      ),
    },
    { required: ["spec"] },
  ),
});

/** One template of a Postgres chart, for the values of each version. */
export const ADMINS = {
  v1alpha1: configMap(
    'admins: "{{ range .Values.databases }}{{ with .roles }}{{ join "," .admin }}{{ end }}{{ end }}"',
  ),
  v1: configMap('admins: "{{ range .Values.databases }}{{ join "," .admins }}{{ end }}"'),
};

const user = { password: string };
const roles = object({ admin: strings, readonly: strings }, { default: {} });

/** Cozystack's layout, with a small Postgres, and that package's files as its maintainer changes them for v1. */
export const cozystackCheckout = {
  before: {
    "packages/core/platform/Chart.yaml": chartFile("platform"),
    "packages/system/postgres-rd/cozyrds/postgres.yaml": [
      "apiVersion: cozystack.io/v1alpha1",
      "kind: ApplicationDefinition",
      "metadata:\n  name: postgres",
      "spec:\n  application:\n    kind: Postgres\n    singular: postgres\n    plural: postgreses",
      "  release:\n    prefix: postgres-\n    chartRef: { kind: ExternalArtifact, name: postgres }\n",
    ].join("\n"),
    "api/apps/v1alpha1/go.mod": "module example.org/api/apps/v1alpha1\n",
    ...within("packages/apps/postgres", {
      "Chart.yaml": chartFile("postgres"),
      Makefile: [
        "generate:",
        "cozyvalues-gen -m 'postgresql' -v values.yaml -s values.schema.json -r README.md -g ../../../api/apps/v1alpha1/postgresql/types.go",
        "../../../hack/update-crd.sh\n",
      ].join("\n\t"),
      "values.yaml": "users: {}\ndatabases: {}\n",
      "values.schema.json": JSON.stringify(
        object({ users: map(object(user), { default: {} }), databases: map(object({ roles }), { default: {} }) }),
      ),
      "templates/admins.yaml": ADMINS.v1alpha1,
    }),
  },
  after: within("packages/apps/postgres", {
    "values.yaml": "users: []\ndatabases: []\n",
    "templates/admins.yaml": ADMINS.v1,
    "api/v1.yaml": versionFile(
      "v1",
      object({
        users: { ...listOf(user), default: [] },
        databases: { ...listOf({ admins: strings, readers: strings }), default: [] },
      }),
      { storage: true },
    ).replace("name: shop", "name: postgres"),
  }),
};

const podSpec = { containers: [{ name: "main", image: "example" }] };
const workload = (replicas: number) => ({
  replicas,
  selector: { matchLabels: { pod: "yes" } },
  template: { metadata: { labels: { pod: "yes" } }, spec: podSpec },
});
const ofRelease = {
  labels: { "helm.toolkit.fluxcd.io/name": "postgres-db", "helm.toolkit.fluxcd.io/namespace": "tenant-a" },
};
const statefulSet = manifest("apps/v1 StatefulSet tenant-a/db", ofRelease, {
  spec: workload(2),
  status: { observedGeneration: 1, replicas: 2, readyReplicas: 1 },
});
const crashing = {
  ...{ name: "main", image: "example", imageID: "", ready: false, restartCount: 5 },
  state: { waiting: { reason: "CrashLoopBackOff" } },
};
const pod = (name: string, status) =>
  manifest(`v1 Pod tenant-a/${name}`, childOf(statefulSet), { spec: podSpec, status: { phase: "Running", ...status } });

/** What the release of docs/relations.md has made. */
export const PARTS_OF_DB = [
  manifest("v1 Secret tenant-a/db-users", ofRelease),
  statefulSet,
  pod("db-0", { conditions: [{ type: "Ready", status: "True" }] }),
  pod("db-1", { containerStatuses: [crashing] }),
];

const ofBlog = { labels: { app: "blog" } };
const componentKinds = [
  { group: "apps", kind: "Deployment" },
  { group: "core", kind: "Service" },
  { group: "rbac.authorization.k8s.io", kind: "ClusterRole" },
];

/** That page's Application with its components, and the other objects that it labels. */
export const BLOG = [
  manifest(
    "app.k8s.io/v1beta1 Application blog/blog",
    {},
    { spec: { componentKinds, selector: { matchLabels: ofBlog.labels } } },
  ),
  manifest("apps/v1 Deployment blog/web", ofBlog, {
    spec: workload(1),
    status: { observedGeneration: 1, replicas: 1 },
  }),
  manifest("v1 Service blog/web", ofBlog, { spec: { ports: [{ port: 80 }] } }),
  manifest("rbac.authorization.k8s.io/v1 ClusterRole blog:view", ofBlog),
  manifest("v1 ConfigMap blog/settings"),
  manifest("example.org/v1 Stack system/sites"),
];
