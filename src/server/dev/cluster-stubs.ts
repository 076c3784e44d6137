import { HELM_RELEASES } from "../../releases/identity.js";
import { listAt } from "../../values/path.js";
import { isMap, type Values } from "../../values/value.js";
import { describeGroup, discoveryDocument, groupList, resourceList } from "../discovery/discovery.js";
import { methodNotAllowed } from "../failures.js";
import { routeOf } from "../route.js";
import type { Backend, Call, Reply } from "../types.js";
import { serveNamespaces } from "./namespaces.js";

const RELEASES_VERSION = `${HELM_RELEASES.group}/${HELM_RELEASES.version}`;

/** The release of Kubernetes whose behaviour the server is tested against. */
const VERSION = { major: "1", minor: "34", gitVersion: "v1.34.0+cozyschema" };

const DOCUMENTS = new Map<string, Values>([
  ["version", VERSION],
  ["api", { kind: "APIVersions", versions: ["v1"], serverAddressByClientCIDRs: [] }],
  ["api/v1", resourceList("v1", [resource("Namespace", "ns", false, ["create", "get", "list", "patch"])])],
  [`apis/${RELEASES_VERSION}`, resourceList(RELEASES_VERSION, [resource("HelmRelease", "hr", true, ["get", "list"])])],
]);

function resource(kind: string, shortName: string, namespaced: boolean, verbs: string[]): Values {
  const singularName = kind.toLowerCase();
  return { name: `${singularName}s`, singularName, kind, shortNames: [shortName], namespaced, verbs };
}

/** The parts of a cluster that kubectl expects around our group, and the stored releases, for authors to read. */
export async function serveClusterStubs(backend: Backend, call: Call): Promise<Reply | undefined> {
  const path = call.segments.join("/");
  if (/^api\/v1\/namespaces(\/[^/]+)?$/.test(path)) return serveNamespaces(backend, call);
  if (path.startsWith(`apis/${RELEASES_VERSION}/`)) return serveReleases(backend, call);
  if (call.method !== "GET") return undefined;
  // kubectl insists on this document for a `kind: List`, and no bytes at all are an empty one in Protocol Buffers.
  const wantsProtobuf = call.headers.accept?.includes("protobuf") === true;
  if (path === "openapi/v2" && wantsProtobuf)
    return { kind: "text", contentType: "application/octet-stream", text: "" };
  const object = path === "apis" ? allGroups(backend) : DOCUMENTS.get(path);
  return object && { kind: "object", code: 200, object };
}

function allGroups(backend: Backend): Values {
  const own = listAt(discoveryDocument(backend, ["apis"]), "groups").filter(isMap);
  return groupList([...own, describeGroup(HELM_RELEASES.group, [HELM_RELEASES.version])]);
}

async function serveReleases({ store }: Backend, call: Call): Promise<Reply | undefined> {
  const route = routeOf(call);
  if (route?.resource !== HELM_RELEASES.plural || route.subresource !== undefined) return undefined;
  const { verb, namespace, name } = route;
  const { query } = call;
  if (verb === "list") {
    const { items, metadata } = await store.list({ namespace, query });
    return {
      kind: "object",
      code: 200,
      object: { apiVersion: RELEASES_VERSION, kind: "HelmReleaseList", metadata, items },
    };
  }
  if (verb !== "get" || namespace === undefined || name === undefined) throw methodNotAllowed();
  return { kind: "object", code: 200, object: await store.get({ namespace, name }) };
}
