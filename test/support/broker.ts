import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { identityLabels } from "../../src/releases/identity.js";

/**
 * A small application in three versions. v1 turns `users` into a list and adds `engine`, which v1alpha1 cannot express
 * unless it is 3.13. v2 renames `replicas`.
 */
const integer = { type: "integer", default: 1, minimum: 1 };
const engine = { type: "string", enum: ["3.13", "4.2"], default: "4.2" };
const password = { type: "string" };
const userMap = { type: "object", default: {}, additionalProperties: { type: "object", properties: { password } } };
const userList = {
  type: "array",
  default: [],
  items: { type: "object", required: ["name"], properties: { name: { type: "string" }, password } },
};

const schemas = {
  v1alpha1: { type: "object", properties: { replicas: integer, users: userMap } },
  v1: { type: "object", properties: { replicas: integer, users: userList, engine } },
  v2: { type: "object", properties: { instances: integer, users: userList, engine } },
};

const conversions = {
  v1alpha1: {
    target: "v1",
    to: `{{ if hasKey .users "root" }}{{ fail "root is reserved" }}{{ end }}
engine: "3.13"
users:{{ if not .users }} []{{ end }}
{{- range $name, $user := .users }}
  - name: {{ $name }}
    password: {{ $user.password }}
{{- end }}`,
    from: `users:{{ if not .users }} {}{{ end }}
{{- range .users }}
  {{ .name }}: {{ omit . "name" | toJson }}
{{- end }}`,
  },
  v1: { target: "v2", to: "instances: {{ .replicas }}", from: "replicas: {{ .instances }}" },
};

type VersionName = keyof typeof schemas;

/** The last of `names` is the storage version. */
export function brokerVersions(...names: VersionName[]) {
  return names.map((name) => {
    const storage = name === names.at(-1);
    return { name, served: true, storage, schema: schemas[name], ...(!storage && { conversion: conversions[name] }) };
  });
}

interface DefinitionOptions {
  kind?: string;
  annotations?: Record<string, string>;
}

/** With only v1alpha1, it is a definition as Cozystack writes them today. */
export function brokerDefinition(names: VersionName[], { kind = "Broker", annotations = {} }: DefinitionOptions = {}) {
  const name = kind.toLowerCase();
  const isLegacy = names.join() === "v1alpha1";
  const application = {
    ...{ kind, singular: name, plural: `${name}s`, openAPISchema: JSON.stringify(schemas[names[0]]) },
    ...(!isLegacy && { versions: brokerVersions(...names) }),
    ...(!isLegacy && names.includes("v1alpha1") && { legacyDefault: "v1alpha1" }),
  };
  return {
    apiVersion: "cozystack.io/v1alpha1",
    kind: "ApplicationDefinition",
    metadata: { name, annotations },
    spec: { application, release: { prefix: `${name}-`, chartRef: chartRefOf(kind) } },
  };
}

/** The files of the package, for `scratchFolder`. */
export function brokerPackage(names: VersionName[], packageName = "broker") {
  const files = brokerVersions(...names).map(({ name, ...fields }) => {
    const spec = { version: name, legacyDefault: name === "v1alpha1", ...fields };
    const schema = { apiVersion: "cozystack.io/v1", kind: "ApplicationSchema", metadata: { name: packageName }, spec };
    return [`api/${name}.yaml`, JSON.stringify(schema, null, 2)];
  });
  return Object.fromEntries(files);
}

function chartRefOf(kind: string) {
  return { kind: "ExternalArtifact", name: kind.toLowerCase(), namespace: "default" };
}

export function brokerRelease(
  name: string,
  values?: object,
  { kind = "Broker", namespace = "default", labels = {} } = {},
) {
  const prefix = `${kind.toLowerCase()}-`;
  return {
    apiVersion: "helm.toolkit.fluxcd.io/v2",
    kind: "HelmRelease",
    metadata: { namespace, name: prefix + name, labels: { ...identityLabels({ kind, prefix }, name), ...labels } },
    spec: { interval: "5m0s", chartRef: chartRefOf(kind), ...(values && { values }) },
  };
}

export function tarball(files: Record<string, string | Buffer>) {
  const blocks = Object.entries(files).flatMap(([path, content]) => {
    const body = Buffer.from(content);
    const header = Buffer.alloc(512);
    new Header({ path, size: body.length, type: "File", mode: 0o644, mtime: new Date(0) }).encode(header);
    return [header, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

export function chartYaml(expects?: string) {
  return `name: broker\nversion: 1.0.0\n${expects ? `annotations:\n  cozystack.io/expectsVersion: ${expects}\n` : ""}`;
}

/** Stands in for the file server of Flux's source-controller. */
export async function startArtifactServer() {
  const files = new Map<string, Buffer>();
  const requests: string[] = [];
  let served = 0;
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.writeHead(files.has(request.url) ? 200 : 404).end(files.get(request.url));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    files,
    requests,
    /** Serves the bytes, and gives the `status.artifact` that points at them. */
    offer(bytes: Buffer) {
      const path = `/${served++}.tar.gz`;
      files.set(path, bytes);
      const digest = `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
      const url = `http://127.0.0.1:${server.address().port}${path}`;
      return { path, url, digest, revision: digest, lastUpdateTime: "2026-01-01T00:00:00Z" };
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** Makes the source of a kind's chart exist, with this artifact or with none. */
export async function publishArtifact(client, kind: string, artifact?: object, namespace = "default") {
  const collection = `/apis/source.toolkit.fluxcd.io/v1/namespaces/${namespace}/externalartifacts`;
  const name = kind.toLowerCase();
  const body = { apiVersion: "source.toolkit.fluxcd.io/v1", kind: "ExternalArtifact", metadata: { name }, spec: {} };
  await client.request({ method: "POST", path: collection, body }).catch((error) => {
    if (error.statusCode !== 409) throw error;
  });
  await client.request({ method: "PATCH", path: `${collection}/${name}/status`, body: { status: { artifact } } });
}
