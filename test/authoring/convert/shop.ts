import { join } from "node:path";
import { expect } from "vitest";
import { formatYaml } from "../../../src/authoring/files/format-yaml.js";
import { parseJson } from "../../../src/values/json.js";
import { parseValues, parseYamlDocuments } from "../../../src/values/yaml/index.js";
import { scratchFolder } from "../../support/files.js";
import { programPath } from "../../support/programs.js";
import { cozyschema, run } from "../../support/run.js";
import { chartFile, contentsOf, object } from "../packages.js";

const [string, integer] = [{ type: "string" }, { type: "integer" }];
const open = { "x-kubernetes-preserve-unknown-fields": true };
const limits = {
  ...object({ cpu: { ...string, default: "100m" }, memory: { ...string, default: "64Mi" } }),
  default: {},
};
const port = { port: integer, token: string };
const shared = { replicas: { ...integer, default: 2 }, timeout: integer, debug: { type: "boolean" } };

const oldSchema = object(
  {
    ...shared,
    size: { ...string, default: "1Gi" },
    limits,
    ports: { type: "object", additionalProperties: object(port), default: { http: { port: 80 } } },
    legacy: string,
  },
  open,
);
const newSchema = object(
  {
    ...shared,
    disk: { ...string, default: "1Gi" },
    ceilings: limits,
    ports: {
      type: "array",
      items: object({ name: string, ...port }, { required: ["name"] }),
      "x-kubernetes-list-type": "map",
      "x-kubernetes-list-map-keys": ["name"],
      default: [{ name: "http", port: 80 }],
    },
  },
  open,
);
const RULES = [
  { move: "size", to: "disk" },
  { move: "limits", to: "ceilings" },
  { move: "ports", key: "name" },
  { drop: "legacy", reason: "It did nothing." },
];

const configMap = (data) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop}\ndata:\n  got: {{ ${data} | toJson | squote }}\n`;

/**
 * A chart before and after a change: `size` is `disk`, `limits` is `ceilings`, and the map `ports` is a list. With
 * `milliseconds`, `timeout` changes its unit too. Both print what they got in one form.
 */
export function shopCharts({ mode = "standalone", milliseconds = false, disk = "1Gi" } = {}) {
  const metadata = { name: "shop", ...(mode === "standalone" && { annotations: { "cozystack.io/mode": mode } }) };
  const version = (spec) => formatYaml({ apiVersion: "cozystack.io/v1", kind: "ApplicationSchema", metadata, spec });
  const rules = [...RULES, ...(milliseconds ? [{ move: "timeout", unit: ["s", "ms"] }] : [])];
  const schema = { ...newSchema, properties: { ...newSchema.properties, disk: { ...string, default: disk } } };
  const common = 'dict "replicas" .Values.replicas "debug" .Values.debug';
  return {
    "old/Chart.yaml": chartFile(),
    "old/values.yaml": "replicas: 2\nsize: 1Gi\nlimits: {cpu: 100m, memory: 64Mi}\nports: {http: {port: 80}}\n",
    "old/templates/got.yaml": configMap(
      `${common} "disk" .Values.size "limits" .Values.limits "ports" (.Values.ports | default dict)`,
    ),
    "shop/Chart.yaml": chartFile(),
    "shop/values.yaml": `replicas: 2\ndisk: ${disk}\nceilings: {cpu: 100m, memory: 64Mi}\nports: [{name: http, port: 80}]\n`,
    "shop/templates/got.yaml":
      '{{- $ports := dict }}{{ range .Values.ports }}{{ $_ := set $ports .name (omit . "name") }}{{ end }}\n' +
      configMap(`${common} "disk" .Values.disk "limits" .Values.ceilings "ports" $ports`),
    "shop/api/v1alpha1.yaml": version({
      version: "v1alpha1",
      legacyDefault: true,
      schema: oldSchema,
      conversion: { rules },
    }),
    "shop/api/v1.yaml": version({ version: "v1", storage: true, schema }),
  };
}

/** A folder with both charts and some files. */
export function shopFolder(files, options?) {
  const cwd = scratchFolder({ ...shopCharts(options), ...files });
  const read = (name) => contentsOf(cwd)[name];
  return {
    cwd,
    read,
    /** The files that were given, as they are now. */
    now: () => Object.fromEntries(Object.keys(files).map((name) => [name, read(name)])),
    values: (name) => parseValues(read(name)),
    documents: (name) => parseYamlDocuments(read(name)),
    cozyschema: (line, more = {}) => cozyschema(line.split(" "), { cwd, ...more }),
    convert: (line, more = {}) => cozyschema(["convert", "shop", ...line.split(" ")], { cwd, ...more }),
    helm: (...args) => run(programPath("helm"), args, { cwd }),
    /** What a chart gets, by the real Helm. */
    async got(chart, ...flags) {
      const { code, stdout, stderr } = await run(programPath("helm"), ["template", join(cwd, chart), ...flags], {
        cwd,
      });
      expect(code, stderr).toBe(0);
      return parseJson(parseYamlDocuments(stdout).find((document) => document?.data).data.got);
    },
  };
}

export const manifests = (...objects) => objects.map((each) => formatYaml(each)).join("---\n");

export const helmRelease = (spec, { name = "shop", chart = "shop" } = {}) => ({
  apiVersion: "helm.toolkit.fluxcd.io/v2",
  kind: "HelmRelease",
  metadata: { name },
  spec: { ...(chart && { chart: { spec: { chart } } }), ...spec },
});
