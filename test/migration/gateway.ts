import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { parseValues } from "../../src/values/yaml/index.js";
import { cozyschema } from "../support/run.js";

/**
 * A chart whose v1 moves `size` and `limits`, makes a list of `ports`, and has other defaults for `size`, `retention`
 * and `labels`. The default port is only in values.yaml.
 */
const text = (value?: string) => ({ type: "string", default: value });
const object = (properties) => ({ type: "object", default: {}, properties });
const replicas = { type: "integer", default: 2 };
const limits = object({ cpu: text("500m"), memory: text("1Gi") });
const port = { port: { type: "integer" }, tls: { type: "boolean", default: false } };
const labels = (value) => ({ type: "object", default: value, additionalProperties: text() });

const OLD = {
  version: "v1alpha1",
  legacyDefault: true,
  schema: {
    type: "object",
    properties: {
      replicas,
      size: text("1Gi"),
      limits,
      ports: { type: "object", additionalProperties: { type: "object", properties: port } },
      backup: object({ retention: text("30d"), schedule: text("daily") }),
      labels: labels({ team: "web" }),
    },
  },
};
const NEW = {
  version: "v1",
  storage: true,
  schema: {
    type: "object",
    properties: {
      replicas,
      volume: object({ size: text("5Gi") }),
      resources: object({ limits }),
      ports: { type: "array", items: { type: "object", required: ["name"], properties: { name: text(), ...port } } },
      backup: object({ retention: text("7d"), schedule: text("daily") }),
      labels: labels({ tier: "edge" }),
    },
  },
};
const CONVERSION = {
  rules: [
    { move: "size", to: "volume.size" },
    { move: "ports", key: "name" },
  ],
  to: "resources:\n  limits: {{ toJson .limits }}",
  from: "limits: {{ toJson .resources.limits }}",
};

const OLD_VALUES = `replicas: 2
size: 1Gi
limits: { cpu: 500m, memory: 1Gi }
ports: { http: { port: 80 } }
backup: { retention: 30d, schedule: daily }
labels: { team: web }
`;
const NEW_VALUES = `replicas: 2
volume: { size: 5Gi }
resources: { limits: { cpu: 500m, memory: 1Gi } }
ports: [{ name: http, port: 80 }]
backup: { retention: 7d, schedule: daily }
labels: { tier: edge }
`;

/** What either chart renders for a release with no values that began in v1alpha1. */
export const DEFAULT_DATA = {
  replicas: "2",
  size: "1Gi",
  limits: "cpu=500m memory=1Gi",
  ports: "http=80",
  backup: "retention=30d schedule=daily",
  labels: "team=web",
};

function template({ size, limits, eachPort }) {
  return `{{- define "pairs" }}
{{- $pairs := list }}{{ range $key, $value := . }}{{ $pairs = append $pairs (print $key "=" $value) }}{{ end }}
{{- join " " $pairs | quote }}
{{- end }}
{{- $ports := dict }}
{{- ${eachPort} }}{{ $_ := set $ports $name (print $port.port (ternary "/tls" "" (eq true ($port.tls | default false)))) }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data:
  replicas: {{ .Values.replicas | quote }}
  size: {{ ${size} | default "none" | quote }}
  limits: {{ include "pairs" ${limits} }}
  ports: {{ include "pairs" $ports }}
  backup: {{ include "pairs" .Values.backup }}
  labels: {{ include "pairs" .Values.labels }}
`;
}

const CHARTS = {
  old: {
    versions: [{ ...OLD, storage: true }],
    values: OLD_VALUES,
    reads: { size: ".Values.size", limits: ".Values.limits", eachPort: "range $name, $port := .Values.ports" },
  },
  new: {
    versions: [{ ...OLD, chartDefaults: { ports: { http: { port: 80 } } }, conversion: CONVERSION }, NEW],
    values: NEW_VALUES,
    reads: {
      size: "(.Values.volume).size",
      limits: "(.Values.resources).limits",
      eachPort: "range $port := .Values.ports }}{{ $name := $port.name",
    },
  },
};

/** Writes the chart before or after the change under `parent`, and builds it as its author would. */
export async function buildGateway(parent: string, which: keyof typeof CHARTS) {
  const { versions, values, reads } = CHARTS[which];
  const folder = join(parent, which, "gateway");
  const head = { apiVersion: "cozystack.io/v1", kind: "ApplicationSchema", metadata: { name: "gateway" } };
  const files = [
    ["Chart.yaml", `apiVersion: v2\nname: gateway\nversion: ${versions.length}.0.0\n`],
    ["values.yaml", values],
    ["templates/settings.yaml", template(reads)],
    ...versions.map((spec) => [`api/${spec.version}.yaml`, JSON.stringify({ ...head, spec }, null, 2)]),
  ];
  for (const [path, content] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  expect(await cozyschema(["build", folder, "--guard"])).toMatchObject({ code: 0 });
  const definition = parseValues(readFileSync(join(folder, "cozyrds/gateway.yaml"), "utf8"));
  definition.spec.release.chartRef = { kind: "ExternalArtifact", name: "gateway", namespace: "default" };
  return { folder, definition };
}
