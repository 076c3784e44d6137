import { readFileSync, rmSync } from "node:fs";
import { CozyschemaError } from "../../values/errors.js";
import { writeYaml } from "../../values/yaml/index.js";
import type { Credentials } from "./credentials.js";

const NAME = "cozyschema-dev";

export function kubeconfigText(server: string, { authority, token }: Credentials): string {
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

/** Removes what a server that was killed left behind. The user may have named a folder that holds a real kubeconfig. */
export function removeStaleKubeconfig(file: string): void {
  try {
    if (readFileSync(file, "utf8").includes(NAME)) return rmSync(file);
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "ENOENT") return;
  }
  throw new CozyschemaError("file", "was not written by cozyschema dev; choose another --state", {
    location: { file },
  });
}
