import { join, relative, sep } from "node:path";
import { cozystackRoot, findDefinition, usualDefinitionPath } from "../../definitions/definition-file.js";
import { readTextFile } from "../../definitions/text-file.js";
import { unlessRefused } from "../../errors/errors.js";
import { stringAt } from "../../values/path.js";
import { getOwn, type Values } from "../../values/value.js";
import { readChart } from "../chart.js";
import { formatYaml } from "../files/format-yaml.js";
import { type GeneratedFile, wholeFile } from "../files/generated-file.js";
import { findCharts, isInCozystack } from "./find-packages.js";
import { findProjectFile, PROJECT_FILE, PROJECT_FORMAT } from "./project-file.js";
import { readGeneratorCall } from "./values-generator.js";

const HEADER = `# Settings of \`cozyschema build\` and \`check\` for the packages below this folder. Yours to edit.
# \`values\` stands in for the Secret cozystack-values, which every release of an application reads.
`;

/** The keys are those that the charts of the platform and of a tenant write into that Secret. */
const PLATFORM_VALUES: Values = {
  _cluster: {
    "root-host": "example.org",
    "bundle-name": "isp-full",
    "cluster-domain": "cozy.local",
    "api-server-endpoint": "https://api.example.org:6443",
    solver: "http01",
    "issuer-name": "letsencrypt-prod",
    "oidc-enabled": "true",
    "expose-ingress": "tenant-root",
    "expose-external-ips": "",
    "cpu-allocation-ratio": "10",
    "memory-allocation-ratio": "1",
    "ephemeral-storage-allocation-ratio": "40",
  },
  _namespace: {
    host: "sample.example.org",
    etcd: "tenant-root",
    ingress: "tenant-root",
    gateway: "",
    monitoring: "tenant-root",
    seaweedfs: "tenant-root",
  },
};

/** What single charts demand of their release. */
const CHART_SETTINGS: Record<string, Values> = {
  "packages/extra/bootbox": { namespace: "tenant-root" },
  "packages/apps/kubernetes-nodes": { releaseName: "kubernetes-nodes-sample-pool", values: { cluster: "sample" } },
};

/** The cozyschema.yaml that a Cozystack checkout starts with, if `dir` is in one that has none. */
export async function cozystackProjectFile(dir: string): Promise<GeneratedFile | undefined> {
  const root = cozystackRoot(dir);
  if (root === undefined || !isInCozystack(dir) || findProjectFile(dir) !== undefined) return undefined;
  const fromRoot = (path: string): string => relative(root, path).replaceAll(sep, "/");
  const packages: Values = {};
  for (const chartDir of (await findCharts([join(root, "packages")])).dirs) {
    const releaseName = await releaseNameOf(chartDir);
    const goTypes = (await readGeneratorCall(chartDir))?.goTypes;
    const settings = {
      ...(releaseName && { releaseName }),
      ...(goTypes && { goTypes: fromRoot(goTypes) }),
      ...getOwn(CHART_SETTINGS, fromRoot(chartDir)),
    };
    if (Object.keys(settings).length > 0) packages[fromRoot(chartDir)] = settings;
  }
  const text = formatYaml({ version: PROJECT_FORMAT, namespace: "tenant-sample", values: PLATFORM_VALUES, packages });
  return wholeFile(join(root, PROJECT_FILE), HEADER + text);
}

/** A kind with no prefix is a module of a tenant, whose chart insists on a release of its own name. */
async function releaseNameOf(dir: string): Promise<string | undefined> {
  const name = (await readChart(dir).catch(() => undefined))?.name;
  if (name === undefined) return undefined;
  const file = usualDefinitionPath({ dir, name });
  const text = (await readTextFile(file))?.text ?? "";
  const definition = unlessRefused(() => findDefinition(text, file, name));
  return stringAt(definition, "spec", "release", "prefix") ? undefined : name;
}
