import { FIRST_VERSION } from "../../definitions/definition.js";
import { createKubeClient } from "../../kube/client.js";
import { groupVersionPath } from "../../kube/paths.js";
import { locateService, type ServiceName } from "../../kube/services.js";
import { createTransport, type Transport } from "../../kube/transport.js";
import type { Connection, KubeClient } from "../../kube/types.js";
import { startSyncLoop } from "../../kube/sync-loop.js";
import { DEFAULT_GROUP } from "../../releases/identity.js";
import { CozyschemaError } from "../../errors/errors.js";
import { listAt, stringAt, valueAt } from "../../values/path.js";
import { isEqual, isMap, type Values } from "../../values/value.js";
import { serviceOf } from "../cluster/api-service.js";
import { unavailable } from "../failures.js";
import { CORE_API_SERVICE, readCoreApiService } from "./api-service.js";
import { impersonationHeaders } from "./impersonation.js";

/** Cozystack's server learns of a new kind by restarting, which no watch of ours would show. */
const POLL_MS = 3000;
/** A little over the 60 s after which that server itself gives up on a request. */
const SILENCE_MS = 65_000;
const DOCUMENT_TIMEOUT_MS = 10_000;
/**
 * Who reads discovery and OpenAPI, which every user may. Cozystack's policies trust our own account, so nothing goes
 * there in its name. A read that succeeds also proves that we may impersonate.
 */
const READER = { name: "cozyschema:discovery", uid: undefined, groups: ["system:authenticated"], extra: {} };

interface CozystackServerOptions {
  client: KubeClient;
  /** How we reach kube-apiserver. Cozystack's server accepts the same credentials. */
  connection: Connection;
  ownService: ServiceName;
  onError: (error: unknown) => void;
  signal: AbortSignal;
}

/** Cozystack's own API server: where it is now, and what it serves. */
export class CozystackServer {
  /** Its discovery of the applications, as it last answered. Absent until it has. */
  resources: Values[] | undefined;
  readonly credentials: Connection["credentials"];
  readonly #options: CozystackServerOptions;
  readonly #listeners: (() => void)[] = [];
  #link: { target: Connection; transport: Transport; reader: KubeClient } | undefined;

  constructor(options: CozystackServerOptions) {
    this.#options = options;
    this.credentials = options.connection.credentials;
    startSyncLoop(() => this.#refresh(), options.onError, options.signal, { periodMs: POLL_MS });
    options.signal.addEventListener("abort", () => this.#disconnect());
  }

  /** Connections for requests that are passed on. */
  get transport(): Transport {
    return (this.#link ?? failNotLocated()).transport;
  }

  /** Calls the listener when `resources` has changed. */
  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  /** One of the documents that describe its API. */
  async read(path: string): Promise<Values> {
    return (this.#link ?? failNotLocated()).reader.request({ method: "GET", path, signal: this.#options.signal });
  }

  async #refresh(): Promise<void> {
    const target = await this.#locate();
    if (this.#options.signal.aborted) return;
    if (JSON.stringify(target) !== JSON.stringify(this.#link?.target)) this.#connect(target);
    const discovery = await this.read(groupVersionPath(DEFAULT_GROUP, FIRST_VERSION));
    const resources = listAt(discovery, "resources").filter(isMap);
    if (isEqual(resources, this.resources)) return;
    this.resources = resources;
    for (const notify of this.#listeners) notify();
  }

  async #locate(): Promise<Connection> {
    const { client, ownService } = this.#options;
    const core = await readCoreApiService(client);
    const service = serviceOf(core);
    if (service === undefined || (service.namespace === ownService.namespace && service.name === ownService.name)) {
      throw new CozyschemaError(
        "cluster",
        `the APIService ${CORE_API_SERVICE} must name Cozystack's Service, not ours`,
      );
    }
    const bundle = stringAt(core, "spec", "caBundle");
    return {
      ...(await locateService(client, service)),
      certificateAuthority: bundle && Buffer.from(bundle, "base64").toString(),
      skipTlsVerify: valueAt(core, "spec", "insecureSkipTLSVerify") === true,
    };
  }

  #connect(target: Connection): void {
    this.#disconnect();
    const asReader = { ...target, credentials: this.credentials, headers: impersonationHeaders(READER) };
    this.#link = {
      target,
      // The limit on requests in progress bounds these. With a pool of fixed size, slow readers would block everyone.
      transport: createTransport(target, SILENCE_MS, Infinity),
      reader: createKubeClient(asReader, { timeoutMs: DOCUMENT_TIMEOUT_MS }),
    };
  }

  #disconnect(): void {
    this.#link?.transport.close();
    this.#link?.reader.close();
  }
}

function failNotLocated(): never {
  throw unavailable("Cozystack's API server has not been found yet");
}
