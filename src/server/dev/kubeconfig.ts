import { rmSync } from "node:fs";
import { listAt, stringAt } from "../../values/path.js";
import { writeYaml } from "../../values/yaml/index.js";
import type { DevCredentials } from "./credentials.js";
import { readOwnFile } from "./private-file.js";

const NAME = "cozyschema-dev";

export function kubeconfigText(server: string, { authority, token }: DevCredentials): string {
  const cluster = { server, "certificate-authority-data": Buffer.from(authority).toString("base64") };
  return writeYaml({
    apiVersion: "v1",
    kind: "Config",
    "current-context": NAME,
    clusters: [{ name: NAME, cluster }],
    users: [{ name: NAME, user: { token } }],
    contexts: [{ name: NAME, context: { cluster: NAME, user: NAME, namespace: "default" } }],
  });
}

/** Removes what a server that was killed left behind. */
export function removeStaleKubeconfig(file: string): void {
  readOwnFile(file, ({ contexts }) => listAt(contexts).length === 1 && stringAt(contexts, 0, "name") === NAME);
  rmSync(file, { force: true });
}
