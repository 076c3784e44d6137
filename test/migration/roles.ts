import { guardFiles } from "../../src/authoring/build/guard.js";
import { brokerRelease } from "../support/broker.js";

/** A small kind in which v1 moves `roles.admin` and `roles.readonly` to `admins` and `readers`. */
const names = { type: "array", items: { type: "string" }, default: [] };
const common = { replicas: { type: "integer", default: 1 }, password: { type: "string" } };
const roles = { type: "object", default: {}, properties: { admin: names, readonly: names } };
const SCHEMAS = {
  v1alpha1: { type: "object", properties: { ...common, roles, connections: { type: "integer", maximum: 200 } } },
  v1: {
    type: "object",
    properties: {
      ...common,
      admins: names,
      readers: names,
      connections: { type: "integer" },
      tier: { type: "string" },
    },
  },
};

const conversionBetween = (admins: string, readers: string) => ({
  to: `${admins}: {{ .roles.admin | toJson }}\n${readers}: {{ .roles.readonly | toJson }}`,
  from: `roles:\n  admin: {{ .${admins} | toJson }}\n  readonly: {{ .${readers} | toJson }}`,
});
const CONVERSIONS = {
  right: conversionBetween("admins", "readers"),
  /** Wrong both ways, so that every round trip holds. */
  swapped: conversionBetween("readers", "admins"),
  /** Wrong only on the way forward. */
  "half-swapped": { ...conversionBetween("admins", "readers"), to: conversionBetween("readers", "admins").to },
};

export type Form = "old" | keyof typeof CONVERSIONS;

export function rolesDefinition(form: Form, { kind = "Roles", annotations = {} } = {}) {
  const name = kind.toLowerCase();
  const versions = [
    { name: "v1alpha1", served: true, schema: SCHEMAS.v1alpha1, conversion: CONVERSIONS[form] },
    { name: "v1", served: true, storage: true, schema: SCHEMAS.v1 },
  ];
  const application = {
    ...{ kind, singular: name, plural: `${name}es`, openAPISchema: JSON.stringify(SCHEMAS.v1alpha1) },
    ...(form !== "old" && { versions, legacyDefault: "v1alpha1" }),
  };
  const release = { prefix: `${name}-`, chartRef: { kind: "ExternalArtifact", name, namespace: "default" } };
  const metadata = { name, annotations };
  return {
    apiVersion: "cozystack.io/v1alpha1",
    kind: "ApplicationDefinition",
    metadata,
    spec: { application, release },
  };
}

/** The files of its package, for `scratchFolder`. `first` has more fields for v1alpha1. */
export function rolesPackage(form: Exclude<Form, "old">, first = {}) {
  const files = rolesDefinition(form).spec.application.versions.map(({ name, ...fields }) => {
    const spec = { version: name, ...fields, ...(name === "v1alpha1" && { legacyDefault: true, ...first }) };
    const schema = { apiVersion: "cozystack.io/v1", kind: "ApplicationSchema", metadata: { name: "roles" }, spec };
    return [`api/${name}.yaml`, JSON.stringify(schema, null, 2)];
  });
  return Object.fromEntries(files);
}

export function rolesRelease(name: string, values?: object, { kind = "Roles", spec = {} } = {}) {
  const release = brokerRelease(name, values, { kind });
  return { ...release, spec: { ...release.spec, ...spec } };
}

const NEVER_READY = `apiVersion: apps/v1
kind: Deployment
metadata: { name: {{ .Release.Name }} }
spec:
  selector: { matchLabels: { a: b } }
  template: { metadata: { labels: { a: b } }, spec: { containers: [{ name: a, image: a }] } }
`;

/** The files of its chart. Every one renders the same ConfigMap from the values that it expects. */
export async function rolesChart(which: "unguarded" | "guarded" | "v1" | "never-ready") {
  const isOld = which === "unguarded" || which === "guarded";
  const version = isOld ? "v1alpha1" : "v1";
  const [admins, readers] = isOld ? ["roles.admin", "roles.readonly"] : ["admins", "readers"];
  const annotations = which === "unguarded" ? "" : `annotations: { cozystack.io/expectsVersion: ${version} }\n`;
  const guard = which === "unguarded" ? undefined : { version, acceptsUnset: isOld };
  const generated = [...(await guardFiles({ dir: "/no-such-chart", name: "roles" }, guard, { mode: undefined }))];
  return {
    ...Object.fromEntries(generated.filter(([, text]) => text !== undefined)),
    "Chart.yaml": `apiVersion: v2\nname: roles\nversion: ${isOld ? 1 : 2}.0.0\n${annotations}`,
    "values.yaml": `replicas: 1\n${isOld ? "roles: { admin: [], readonly: [] }" : "admins: []\nreaders: []"}\n`,
    "templates/grants.yaml": `apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }}, labels: { chart: {{ .Chart.Version | replace "+" "_" | quote }} } }
data:
  admins: {{ join "," .Values.${admins} | quote }}
  readers: {{ join "," .Values.${readers} | quote }}
  replicas: {{ .Values.replicas | quote }}
`,
    ...(which === "never-ready" && { "templates/workload.yaml": NEVER_READY }),
  };
}
