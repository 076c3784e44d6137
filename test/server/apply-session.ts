import { join } from "node:path";
import { definitionOf } from "../../src/definitions/definition-file.js";
import { openPackage } from "../../src/definitions/package.js";
import { canonicalJson, parseJson, stringifyJson } from "../../src/values/json.js";
import { repository } from "../support/files.js";
import { type Endpoint, GROUP, raw } from "../support/serve.js";

/**
 * A package with every list and map type in v1. Its v1alpha1 has maps for `users` (an atomic list) and `ports` (a keyed
 * one), calls `tuning.maxSpeed` `max_speed`, and lacks most other fields. The colour `cursed` makes its template fail.
 */
export const gadgetPackage = join(repository, "test/server/fixtures/gadget");

export async function gadgetDefinition() {
  return definitionOf(await openPackage(gadgetPackage));
}

export type Gadget = ReturnType<typeof openGadget>;

/** Requests for one gadget in one version. Each answer also goes into a transcript that two servers can agree on. */
export function openGadget(endpoint: Endpoint, { group = GROUP, version = "v1", name = "a" } = {}) {
  const collection = `/apis/${group}/${version}/namespaces/default/gadgets`;
  const transcript = [];
  const versions: string[] = [];
  const object = (spec?: unknown, metadata = {}) => {
    return {
      apiVersion: `${group}/${version}`,
      kind: "Gadget",
      metadata: { name, ...metadata },
      ...(spec && { spec }),
    };
  };

  function comparable(answer) {
    const text = stringifyJson(answer).replaceAll(group, "GROUP");
    const { metadata, ...rest } = parseJson(text.replace(/\d{4}-\d\d-\d\dT[\d:]{8}Z/g, "TIME"));
    // The order of managers depends on the second in which each wrote.
    const key = ({ operation, manager }) => `${operation} ${manager}`;
    metadata.managedFields?.sort((left, right) => (key(left) < key(right) ? -1 : 1));
    // Kubernetes gives causes in any order, and some twice.
    if (rest.details?.causes) rest.details.causes = [...new Set(rest.details.causes.map(canonicalJson))].sort();
    const { resourceVersion, ...kept } = metadata;
    delete kept.uid;
    // An application has a status from the start.
    if (rest.status?.observedGeneration === -1) delete rest.status;
    if (!versions.includes(resourceVersion)) versions.push(resourceVersion);
    return { ...rest, metadata: kept, revision: versions.indexOf(resourceVersion) };
  }

  async function send(method: string, query: string, body?: unknown, headers = {}) {
    const path = `${collection}${method === "POST" ? "" : `/${name}`}?${query}`;
    const { code, body: answer, warnings } = await raw(endpoint, method, path, { body, headers });
    transcript.push({ request: `${method} ${query}`, code, warnings, answer: comparable(answer) });
    return { ...answer, code, warnings };
  }
  const applyBody = (query: string, body: unknown) =>
    send("PATCH", query, body, { "content-type": "application/apply-patch+yaml" });

  return {
    transcript,
    object,
    send,
    applyBody,
    get: () => send("GET", ""),
    /** More parameters may follow the name of a manager: `a&force=true`. */
    apply: (manager: string, spec?: unknown, metadata?: object) =>
      applyBody(`fieldManager=${manager}`, object(spec, metadata)),
    create: (manager: string, spec?: unknown, metadata?: object) =>
      send("POST", `fieldManager=${manager}`, object(spec, metadata)),
    patch: (manager: string, body: unknown) => send("PATCH", `fieldManager=${manager}`, body),
  };
}
