import { parseJson, stringifyJson } from "../../src/values/json.js";
import { type Endpoint, raw, type RawOptions } from "../support/serve.js";

export interface Target {
  endpoint: Endpoint;
  group: string;
}

interface SendOptions extends RawOptions {
  /** Compares a failure by its code, reason and causes, because its wording is our own. */
  isReworded?: boolean;
}

/** A cause that is about no field. kube-apiserver gives it for `<nil>`, also when only the metadata is wrong. */
const UNCHECKED = "some validation rules were not checked";

export const REAL_GROUP = "real.example.org";

/** The same kind as a CRD: it has the old version's schema, and calls itself deprecated in the same words. */
export function crdOf({ converter }) {
  const status = { type: "object", properties: { version: { type: "string" } } };
  const schema = {
    openAPIV3Schema: { type: "object", properties: { spec: converter.version("v1alpha1").schema, status } },
  };
  const version = { served: true, schema, subresources: { status: {} } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `widgets.${REAL_GROUP}` },
    spec: {
      group: REAL_GROUP,
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [
        { ...version, name: "v1alpha1", storage: true, deprecated: true },
        { ...version, name: "v1", storage: false },
      ],
    },
  };
}

export type Session = ReturnType<typeof openSession>;

/** Sends requests for widgets in one namespace, and keeps a transcript in which two servers' answers can be equal. */
export function openSession({ endpoint, group }: Target, namespace: string) {
  const transcript: object[] = [];
  const root = `/apis/${group}/v1alpha1`;
  const collection = `${root}/namespaces/${namespace}/widgets`;
  const aliases = new Map<string, string>();
  const alias = (text: string) => aliases.get(text) ?? aliases.set(text, `#${aliases.size}`).get(text);

  /** Takes out what differs between any two servers. Equal uids, and equal versions of an object, stay equal. */
  function comparable(value: unknown) {
    const text = stringifyJson(value ?? null)
      .replaceAll(group, "GROUP")
      .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, alias)
      .replace(/\d{4}-\d\d-\d\dT[\d:]{8}Z/g, "TIME")
      .replace(/generated-[a-z0-9]{5}/g, "generated-xxxxx")
      .replace(/"continue":"[^"]+"/g, '"continue":"TOKEN"');
    return tidy(parseJson(text));
  }

  function tidy(value) {
    if (Array.isArray(value)) return value.filter((item) => !item?.message?.includes(UNCHECKED)).map(tidy);
    if (typeof value !== "object" || value === null) return value;
    const kept = { ...value };
    delete kept.managedFields;
    delete kept.remainingItemCount;
    // An application has a status from the start.
    if (kept.status?.observedGeneration === -1) delete kept.status;
    if (kept.resourceVersion) kept.resourceVersion = kept.uid ? alias(kept.resourceVersion) : "VERSION";
    if (kept.message?.includes(UNCHECKED)) kept.message = kept.message.replace(/\[(.*), [^,]*null: some.*/, "$1");
    if (kept.continue === "") delete kept.continue;
    return Object.fromEntries(Object.entries(kept).map(([key, item]) => [key, tidy(item)]));
  }

  /** `path` continues the collection's, unless it starts with `/apis`. */
  async function send(method: string, path: string, { isReworded, ...options }: SendOptions = {}) {
    const { code, body, text, warnings } = await raw(
      endpoint,
      method,
      path.startsWith("/apis") ? path : collection + path,
      options,
    );
    const events =
      body === undefined && code === 200
        ? text
            .split("\n")
            .filter(Boolean)
            .map((line) => parseJson(line))
        : undefined;
    const causes = body?.details?.causes?.map(({ field, reason }) => `${field} ${reason}`);
    const answer = isReworded
      ? { reason: body?.reason ?? (code === 404 && "NotFound"), causes: [...new Set(causes)].sort() }
      : (body ?? events);
    transcript.push({
      step: `${transcript.length + 1} ${method}`,
      code,
      warnings: comparable(warnings),
      answer: comparable(answer),
    });
    return body ?? events;
  }

  const object = (name: string, spec: unknown = {}, metadata: object = {}) => {
    return { apiVersion: `${group}/v1alpha1`, kind: "Widget", metadata: { name, ...metadata }, spec };
  };

  return {
    transcript,
    root,
    namespace,
    send,
    object,
    /** Sends a request whose answer is left out of the transcript. */
    peek: (path: string, options?: RawOptions) => raw(endpoint, "GET", collection + path, options),
    note: (fact: unknown) => transcript.push({ note: comparable(fact) }),
    get: (path: string, accept?: string) => send("GET", path, accept ? { headers: { accept } } : {}),
    create: (name: string, spec?: unknown, metadata?: object) =>
      send("POST", "", { body: object(name, spec, metadata) }),
    merge: (path: string, body: unknown, options?: SendOptions) => send("PATCH", path, { body, ...options }),
    jsonPatch: (path: string, body: unknown, options?: SendOptions) => {
      return send("PATCH", path, { body, headers: { "content-type": "application/json-patch+json" }, ...options });
    },
  };
}
