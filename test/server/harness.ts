import { Registry } from "prom-client";
import { onTestFinished } from "vitest";
import { CatalogState } from "../../src/definitions/catalog-state.js";
import { createAuthority, issueCertificate } from "../../src/kube/certificates.js";
import { DEFAULT_RELEASE_SETTINGS } from "../../src/releases/application-release.js";
import { storageChartVersions } from "../../src/releases/chart-version.js";
import { openEmbeddedStore } from "../../src/releases/embedded/index.js";
import { createApi, DEFAULT_REQUEST_LIMITS } from "../../src/server/api.js";
import { createListener } from "../../src/server/http/listener.js";
import { createLog } from "../../src/server/log.js";
import { DEFAULT_WORK_LIMITS, WorkerPool } from "../../src/server/work/pool.js";
import { parseJson } from "../../src/values/json.js";
import { scratchFolder } from "../support/files.js";
import { GROUP, openRaw, raw, type RawOptions } from "../support/serve.js";
import { widgetDefinition } from "./widget.js";

/** A thread cannot load TypeScript, so it runs what was last built. */
const workerUrl = new URL("../../dist/bundle/worker.js", import.meta.url);
const authority = await createAuthority("test-ca");
const serving = await issueCertificate(authority, { commonName: "test", hosts: ["127.0.0.1"] });

/** The API in this process, on the embedded store, until the running test ends. A bearer token is its user's name. */
export async function startApi({ limits = {}, workLimits = {}, storeOptions = {}, isLoaded = true } = {}) {
  const store = await openEmbeddedStore(scratchFolder(), storeOptions);
  const catalog = new CatalogState();
  const definition = await widgetDefinition();
  if (isLoaded) catalog.replace([definition]);
  const logged: string[] = [];
  const log = createLog("debug", { write: (line) => void logged.push(line) });
  const registry = new Registry();
  const closed = new AbortController();
  const backend = {
    group: GROUP,
    catalog,
    store: { ...store },
    charts: storageChartVersions(),
    releaseSettings: DEFAULT_RELEASE_SETTINGS,
    workers: new WorkerPool({ limits: { ...DEFAULT_WORK_LIMITS, ...workLimits }, workerUrl, signal: closed.signal }),
    keepsOwnersAside: () => false,
    log,
  };
  const access = {
    authenticate: async ({ headers }) => ({
      name: headers.authorization.slice(7),
      uid: undefined,
      groups: [],
      extra: {},
    }),
    isAllowed: async () => true,
  };
  const listener = createListener(log);
  listener.setCertificate(serving);
  listener.mount(
    "/",
    createApi({
      backend,
      access,
      registry,
      limits: { ...DEFAULT_REQUEST_LIMITS, ...limits },
      closing: listener.closing,
    }),
  );
  const port = await listener.listen({ host: "127.0.0.1", port: 0 });
  onTestFinished(async () => {
    await listener.close();
    closed.abort();
    await store.close();
  });

  const endpoint = { server: `https://127.0.0.1:${port}`, token: "tester", tls: { ca: authority.certificate } };
  return {
    /** What the server calls. A test may replace its methods; `store` stays the real one. */
    backend,
    store,
    catalog,
    definition,
    listener,
    registry,
    logged,
    endpoint,
    /** Where a job runs depends on how long it takes. After this, only on its size. */
    keepJobsOnMainThread() {
      backend.workers.mainThread.tryToRun = (_, work) => ({ result: work() });
    },
    send: (method: string, path: string, options?: RawOptions) => raw(endpoint, method, path, options),
    /** Opens a watch, whose events gather in `events`. */
    async watch(path: string, options?: RawOptions) {
      const response = await openRaw(endpoint, "GET", path, options);
      const events = [];
      let rest = "";
      response.setEncoding("utf8").on("data", (chunk) => {
        const lines = (rest + chunk).split("\n");
        rest = lines.pop();
        events.push(...lines.map((line) => parseJson(line)));
      });
      const ended = new Promise((resolve) => response.on("end", resolve));
      const summary = () => events.map(({ type, object }) => `${type} ${object.metadata.name ?? ""}`.trim());
      return { response, events, ended, summary };
    },
  };
}
