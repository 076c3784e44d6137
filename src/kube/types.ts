import type { Value, Values } from "../values/value.js";

export type Query = Readonly<Record<string, string | undefined>>;

export interface KubeRequest {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** Already escaped; build it with `resourcePath`. */
  path: string;
  query?: Query | undefined;
  body?: Value | undefined;
  /** The default is JSON, and for PATCH a merge patch. */
  contentType?: string | undefined;
  accept?: string | undefined;
  signal?: AbortSignal | undefined;
}

export interface WatchEvent {
  type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  object: Values;
}

/** Plain JSON to and from one API server. Every failure, an ERROR event of a watch included, is a `KubeError`. */
export interface KubeClient {
  request(request: KubeRequest): Promise<Values>;
  /**
   * One watch connection; resolves once the server has accepted it. The events end when the server closes it or
   * `signal` aborts, and are read from the socket only as fast as they are consumed.
   */
  watch(request: Pick<KubeRequest, "path" | "query" | "accept" | "signal">): Promise<AsyncIterable<WatchEvent>>;
  /** Closes idle connections. */
  close(): void;
}

/** Who a client is. Certificates and keys are PEM text. */
export interface Credentials {
  /** The whole `Authorization` header. */
  authorization?: string | undefined;
  certificate?: string | undefined;
  key?: string | undefined;
}

/** How to reach one API server. */
export interface Connection {
  /** A URL, which may have a path that precedes every request's. */
  server: string;
  /** PEM text. The default is the system's authorities. */
  certificateAuthority?: string | undefined;
  skipTlsVerify?: boolean | undefined;
  tlsServerName?: string | undefined;
  /** Sent with every request, for impersonation. */
  headers?: Readonly<Record<string, string | string[]>> | undefined;
  /** Asked before every request. `refused` holds what the server has just answered 401 to. */
  credentials?: ((refused?: Credentials) => Credentials | Promise<Credentials>) | undefined;
}
