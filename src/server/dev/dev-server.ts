import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Logger } from "pino";
import type { Catalog } from "../../definitions/types.js";
import { DEFAULT_RELEASE_SETTINGS } from "../../releases/application-release.js";
import type { ChartVersions } from "../../releases/chart-version.js";
import type { ReleaseStore } from "../../releases/store.js";
import { createApi, DEFAULT_REQUEST_LIMITS } from "../api.js";
import { createListener } from "../http/listener.js";
import { createRegistry } from "../metrics.js";
import type { Backend } from "../types.js";
import { WorkerPool } from "../work/pool.js";
import { loadCredentials, LOOPBACK, tokenAccess } from "./credentials.js";
import { kubeconfigText, removeStaleKubeconfig } from "./kubeconfig.js";
import { writePrivateFile } from "./private-file.js";
import { serveClusterStubs } from "./cluster-stubs.js";

export const DEFAULT_DEV_PORT = 7443;

interface DevServerOptions {
  /** The folder for the credentials and the kubeconfig. Its store must be open, which keeps other processes out. */
  state: string;
  /** Without one, the default port, or any free one if that is busy. */
  port: number | undefined;
  group: string;
  catalog: Catalog;
  store: ReleaseStore;
  charts: ChartVersions;
  log: Logger;
}

interface DevServer {
  url: string;
  /** The file exists for as long as the server is ready. */
  kubeconfig: string;
  close(): Promise<void>;
}

/** Serves the application API on loopback, with no cluster around it. */
export async function startDevServer(options: DevServerOptions): Promise<DevServer> {
  const kubeconfig = join(options.state, "kubeconfig");
  removeStaleKubeconfig(kubeconfig);
  const credentials = await loadCredentials(join(options.state, "credentials.json"));
  const closed = new AbortController();
  const backend: Backend = {
    ...options,
    releaseSettings: DEFAULT_RELEASE_SETTINGS,
    workers: new WorkerPool({ signal: closed.signal }),
    keepsOwnersAside: () => false,
  };
  const listener = createListener(options.log);
  listener.setCertificate(credentials);
  const api = createApi({
    backend,
    access: tokenAccess(credentials),
    registry: createRegistry(),
    // One user makes all the requests here, and a user may have only half of the limit.
    limits: { ...DEFAULT_REQUEST_LIMITS, maxRequests: 2 * DEFAULT_REQUEST_LIMITS.maxRequests },
    closing: listener.closing,
    intercept: (call) => serveClusterStubs(backend, call),
  });
  listener.mount("/", api);

  const port = await listener
    .listen({ host: LOOPBACK, port: options.port ?? DEFAULT_DEV_PORT })
    .catch((error: unknown) => {
      if (options.port !== undefined) throw error;
      return listener.listen({ host: LOOPBACK, port: 0 });
    });
  const url = `https://${LOOPBACK}:${port}`;
  try {
    writePrivateFile(kubeconfig, kubeconfigText(url, credentials));
  } catch (error) {
    await listener.close();
    throw error;
  }
  return {
    url,
    kubeconfig,
    close() {
      rmSync(kubeconfig, { force: true });
      return listener.close().finally(() => closed.abort());
    },
  };
}
