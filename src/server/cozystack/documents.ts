import { createHash } from "node:crypto";
import { FIRST_VERSION } from "../../definitions/definition.js";
import type { Catalog } from "../../definitions/types.js";
import { groupVersionPath } from "../../kube/paths.js";
import { DEFAULT_GROUP } from "../../releases/identity.js";
import { canonicalJson } from "../../values/json.js";
import { mapAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { describeGroup, describeResources, groupList, resourceList } from "../discovery/discovery.js";
import { describeApi, fingerprint } from "../discovery/openapi.js";
import { assertLoaded, servedKinds, servedVersions } from "../discovery/served.js";
import { unavailable } from "../failures.js";
import type { Backend } from "../types.js";
import type { CozystackServer } from "./cozystack-server.js";
import { mergeOpenApi } from "./merge-openapi.js";
import type { OwnKinds } from "./own-kinds.js";

const ROOT = groupVersionPath(DEFAULT_GROUP, FIRST_VERSION);
const OPENAPI_V3 = `/openapi/v3${ROOT}`;
/** kubectl asks for OpenAPI on every apply. */
const OPENAPI_LIFETIME_MS = 5000;
/** What Cozystack's server allows on every kind, for the time before it has told us. */
const PRESUMED_VERBS = ["create", "delete", "get", "list", "patch", "update", "watch"];

/**
 * Discovery and OpenAPI of `v1alpha1`, which has our kinds and Cozystack's. While its server is down they stay as they
 * were: discovery is kube-apiserver's probe, and to fail it would take our kinds away too.
 */
export class Documents {
  readonly #server: CozystackServer;
  readonly #own: OwnKinds;
  readonly #all: Catalog;
  readonly #openApi = new Map<string, { document: Promise<Values | undefined>; until: number }>();

  constructor(server: CozystackServer, catalogs: { own: OwnKinds; all: Catalog }) {
    this.#server = server;
    this.#own = catalogs.own;
    this.#all = catalogs.all;
  }

  /** The document at a path, or nothing if it is one that Cozystack has no part in. */
  async answer(backend: Backend, segments: string[]): Promise<Values | undefined> {
    const path = `/${segments.join("/")}`;
    switch (path) {
      case "/apis":
        return groupList([this.#group()]);
      case `/apis/${DEFAULT_GROUP}`:
        return { kind: "APIGroup", apiVersion: "v1", ...this.#group() };
      case ROOT:
        return resourceList(`${DEFAULT_GROUP}/${FIRST_VERSION}`, this.#resources());
      case "/openapi/v3":
        return withSharedVersion(describeApi(backend, segments));
      case "/openapi/v2":
        return this.#mergeWithCozystack(path, describeApi(backend, segments));
      case OPENAPI_V3:
        assertLoaded(this.#own);
        if (servedKinds(this.#own, FIRST_VERSION).length === 0)
          return (await this.#readOpenApi(path)) ?? failUnreachable();
        return this.#mergeWithCozystack(path, describeApi(backend, segments));
      default:
        return undefined;
    }
  }

  /** Changes whenever the discovery of `v1alpha1` does. */
  fingerprint(): string {
    const own = fingerprint({ group: DEFAULT_GROUP, catalog: this.#own }, FIRST_VERSION);
    return createHash("sha256").update(own).update(canonicalJson(this.#resources())).digest("hex").toUpperCase();
  }

  #group(): Values {
    assertLoaded(this.#own);
    return describeGroup(DEFAULT_GROUP, [...new Set([FIRST_VERSION, ...servedVersions(this.#own)])]);
  }

  #resources(): Values[] {
    assertLoaded(this.#own);
    const theirs = this.#server.resources ?? this.#presumedResources();
    const isOurs = (resource: Values): boolean => this.#own.includes(stringAt(resource, "name")?.split("/")[0] ?? "");
    return [...theirs.filter((resource) => !isOurs(resource)), ...describeResources(this.#own, FIRST_VERSION)];
  }

  #presumedResources(): Values[] {
    const kinds = [...this.#all.definitions(), ...this.#all.broken().map((kind) => ({ ...kind, singular: "" }))];
    return kinds.map(({ plural, singular, kind }) => {
      return { name: plural, singularName: singular, namespaced: true, kind, verbs: PRESUMED_VERBS };
    });
  }

  async #mergeWithCozystack(path: string, ours: Values): Promise<Values> {
    const theirs = await this.#readOpenApi(path);
    const names = { root: ROOT, group: DEFAULT_GROUP, kinds: this.#own.definitions() };
    return theirs === undefined ? ours : mergeOpenApi(theirs, ours, names);
  }

  /** Cozystack's document, or the last that it gave. */
  #readOpenApi(path: string): Promise<Values | undefined> {
    const known = this.#openApi.get(path);
    if (known !== undefined && performance.now() < known.until) return known.document;
    const document = this.#server.read(path).catch(() => known?.document);
    this.#openApi.set(path, { document, until: performance.now() + OPENAPI_LIFETIME_MS });
    return document;
  }
}

/**
 * Cozystack's server lists this version too, and kube-apiserver picks between us at random: once for the URL, and again
 * for the request. That server redirects a URL with another hash than its own, which fails, so ours has none.
 */
function withSharedVersion(index: Values): Values {
  return { paths: { ...mapAt(index, "paths"), [ROOT.slice(1)]: { serverRelativeURL: OPENAPI_V3 } } };
}

function failUnreachable(): never {
  throw unavailable("Cozystack's API server cannot be reached");
}
