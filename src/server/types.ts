import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import type { Logger } from "pino";
import type { Version } from "../conversion/types.js";
import type { Catalog, Definition } from "../definitions/types.js";
import type { Query } from "../kube/types.js";
import type { ReleaseSettings } from "../releases/application-release.js";
import type { ChartVersions } from "../releases/chart-version.js";
import type { RolloutHooks } from "../releases/rollout-hooks.js";
import type { ReleaseStore } from "../releases/store.js";
import type { Values } from "../values/value.js";
import type { Admission } from "./admission/types.js";
import type { Representation } from "./http/media.js";
import type { WorkerPool } from "./work/pool.js";
import type { UnsentAnswer } from "./http/unsent-answers.js";
import type { Workloads } from "./workloads.js";

export interface User {
  name: string;
  uid: string | undefined;
  groups: string[];
  extra: Record<string, string[]>;
}

export interface ResourceRoute {
  verb: string;
  group: string;
  version: string;
  resource: string;
  subresource: string | undefined;
  namespace: string | undefined;
  name: string | undefined;
}

/** What a request asks for, in the terms of a SubjectAccessReview. */
export type Attributes = ResourceRoute | { verb: string; path: string };

/** Decides who is calling and what they may do. When it cannot tell, it throws, and the request is refused. */
export interface Access {
  authenticate(request: IncomingMessage): Promise<User | undefined>;
  isAllowed(user: User, attributes: Attributes): Promise<boolean>;
}

/** One authenticated request. */
export interface Call {
  method: string;
  /** The segments of the path, unescaped. */
  segments: string[];
  query: Query;
  headers: IncomingHttpHeaders;
  user: User;
  /** Aborts when the client leaves. */
  signal: AbortSignal;
  /** Aborts also when the server begins to shut down, which ends watches and lets other requests finish. */
  watchSignal: AbortSignal;
  /** Each goes to the client in a `Warning` header. */
  warnings: Set<string>;
  unsent: UnsentAnswer;
  readBody(): Promise<Buffer>;
  /** Fails with 403 unless the user has a right beyond the one that the request was let in with. */
  authorize(attributes: Attributes): Promise<void>;
}

/** An authenticated request that another server answers. */
export interface Forwarded {
  request: IncomingMessage;
  response: ServerResponse;
  user: User;
  /** Present for a watch, which ends when this aborts. Its client then opens another. */
  watchSignal: AbortSignal | undefined;
}

/** Passes the requests for some resources on to another server, which authorizes them itself. */
export interface Forwarder {
  takes(route: ResourceRoute, segments: readonly string[]): boolean;
  /** Whether that server is known to have a resource. */
  offers(resource: string): boolean;
  /** Resolves when the answer has ended. */
  forward(route: ResourceRoute, forwarded: Forwarded): Promise<void>;
}

export type Reply =
  | { kind: "object"; code: number; object: Values }
  /** One document that is already written, in pieces. */
  | { kind: "chunks"; code: number; contentType: string; chunks: Buffer[] }
  | { kind: "text"; contentType: string; text: string }
  | { kind: "events"; events: AsyncIterable<Values> };

/** Everything behind the API. `serve` fills it from a cluster, and `dev` from disk. */
export interface Backend {
  group: string;
  catalog: Catalog;
  store: ReleaseStore;
  releaseSettings: ReleaseSettings;
  charts: ChartVersions;
  rollout?: RolloutHooks | undefined;
  workers: WorkerPool;
  /** Absent where there is no cluster, as are `workloads`. */
  admission?: Admission;
  workloads?: Workloads;
  /** Whether an application's new owners must stay off its release; see `withOwners`. */
  keepsOwnersAside(): boolean;
  log: Logger;
}

/** A request, and the kind, version and namespace that it addresses. */
export interface Scope {
  backend: Backend;
  call: Call;
  definition: Definition;
  version: Version;
  /** Absent for all namespaces. */
  namespace: string | undefined;
  representation: Representation;
}

export interface NamespacedScope extends Scope {
  namespace: string;
}

/** The part of a `Scope` that a job may use, which a worker thread has too. */
export interface WorkScope {
  backend: { group: string; log: { error(fields: object, message: string): void } };
  call: Pick<Call, "method" | "warnings">;
  definition: Pick<Definition, "name" | "kind" | "plural" | "prefix" | "converter">;
  version: Version;
  namespace: string | undefined;
}
