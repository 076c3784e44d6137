// Loaded with `node --import`, this gives a process what a kubelet gives a pod, with no need for a mount or for root.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const MOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";
const { hostname, port } = new URL(process.env.POD_API_SERVER);
Object.assign(process.env, { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port });

const mounted = (path) => (typeof path === "string" ? path.replace(MOUNT, process.env.POD_ACCOUNT_FOLDER) : path);
for (const name of ["existsSync", "readFileSync"]) {
  const original = fs[name];
  fs[name] = (path, ...rest) => original(mounted(path), ...rest);
}
syncBuiltinESMExports();
