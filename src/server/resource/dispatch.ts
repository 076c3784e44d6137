import { compareVersionPriority } from "../../apimachinery/names.js";
import { assertLoaded, type ServedKind, servedKinds } from "../discovery/served.js";
import { methodNotAllowed, unavailable, unknownPath } from "../failures.js";
import { chooseRepresentation, notAcceptable, YAML_TYPE } from "../http/media.js";
import type { Backend, Call, NamespacedScope, Reply, ResourceRoute, Scope } from "../types.js";
import { work } from "../work/work.js";
import { create } from "./create.js";
import { remove, removeCollection } from "./delete.js";
import { list } from "./list.js";
import { present } from "./present.js";
import { getRelease } from "./releases.js";
import { patch, replace } from "./update.js";
import { watch } from "./watch.js";
import { renderYaml } from "./yaml.js";

/** Answers an authorized request for applications. */
export async function serveResource(backend: Backend, call: Call, route: ResourceRoute): Promise<Reply> {
  const scope = requestScope(backend, call, route);
  const reply = await serveVerb(scope, route);
  if (reply.kind !== "object" || !scope.representation.isYaml) return reply;
  const text = await work(scope, renderYaml, reply.object);
  return { kind: "chunks", code: reply.code, contentType: YAML_TYPE, chunks: [Buffer.from(text)] };
}

function serveVerb(scope: Scope, route: ResourceRoute): Promise<Reply> {
  const { verb, name, namespace = "" } = route;
  if (verb === "list") return list(scope);
  if (verb === "watch") return watch(scope, name);

  const namespaced = { ...scope, namespace };
  if (name === undefined) {
    if (verb === "create") return create(namespaced);
    if (verb === "deletecollection") return removeCollection(namespaced);
  } else {
    if (verb === "get") return get(namespaced, name);
    if (verb === "update") return replace(namespaced, name);
    if (verb === "patch") return patch(namespaced, name);
    if (verb === "delete") return remove(namespaced, name);
  }
  throw methodNotAllowed();
}

async function get(scope: NamespacedScope, name: string): Promise<Reply> {
  const release = await getRelease(scope, name, scope.call.query.resourceVersion);
  return { kind: "object", code: 200, object: await present(scope, release) };
}

function requestScope(backend: Backend, call: Call, route: ResourceRoute): Scope {
  const { catalog, group } = backend;
  if (route.group !== group) throw unknownPath();
  assertLoaded(catalog);
  const served = servedKinds(catalog, route.version).find(({ definition }) => definition.plural === route.resource);
  if (served === undefined) {
    const broken = catalog.broken().find(({ plural }) => plural === route.resource);
    if (broken === undefined) throw unknownPath();
    throw unavailable(`the ApplicationDefinition ${broken.name} cannot be loaded: ${broken.reason}`);
  }
  if (route.namespace === undefined && route.verb !== "list" && route.verb !== "watch") throw unknownPath();
  const { definition, version } = served;
  if (version.deprecated) call.warnings.add(version.deprecationWarning ?? deprecationNotice(group, served));
  if (route.subresource !== undefined) throw unknownPath();
  const representation = chooseRepresentation(call.headers.accept);
  if (representation === undefined) throw notAcceptable();
  return { backend, call, definition, version, namespace: route.namespace, representation };
}

/** As for a CRD, it points to the best version that is newer and not deprecated itself. */
function deprecationNotice(group: string, { definition, version }: ServedKind): string {
  const [successor] = definition.converter.versions
    .filter(({ name, served, deprecated }) => served && !deprecated && compareVersionPriority(name, version.name) < 0)
    .map(({ name }) => name)
    .sort(compareVersionPriority);
  const notice = `${group}/${version.name} ${definition.kind} is deprecated`;
  return successor === undefined ? notice : `${notice}; use ${group}/${successor} ${definition.kind}`;
}
