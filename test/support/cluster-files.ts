import { generateKeyPairSync, randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createAuthority, issueCertificate } from "../../src/kube/certificates.js";

export type User = "admin" | "tenant";

/** Writes the certificates, tokens and kubeconfigs of a control plane, and gives the API server's flags for them. */
export async function writeClusterFiles(folder: string, server: string) {
  const write = (name: string, content: string) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const authority = await createAuthority("cluster-ca");
  const serving = await issueCertificate(authority, { commonName: "apiserver", hosts: ["localhost", "127.0.0.1"] });
  const proxyAuthority = await createAuthority("front-proxy-ca");
  const proxy = await issueCertificate(proxyAuthority, { commonName: "front-proxy-client" });
  const accountKey = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
  const accountKeyFile = write("accounts.key", accountKey.export({ type: "sec1", format: "pem" }).toString());
  const tokens = { admin: randomBytes(16).toString("hex"), tenant: randomBytes(16).toString("hex") };

  const caFile = write("ca.crt", authority.certificate);
  const servingFlags = [
    `--tls-cert-file=${write("serving.crt", serving.certificate)}`,
    `--tls-private-key-file=${write("serving.key", serving.key)}`,
  ];
  const frontProxy = {
    authority: proxyAuthority,
    caFile: write("proxy-ca.crt", proxyAuthority.certificate),
    certificateFile: write("proxy.crt", proxy.certificate),
    keyFile: write("proxy.key", proxy.key),
  };

  /** Writes a kubeconfig with one context, for a `user` entry such as `{ token }`. */
  const writeKubeconfig = (name: string, user: object) => {
    const config = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": name,
      clusters: [{ name: "local", cluster: { server, "certificate-authority": caFile } }],
      users: [{ name, user }],
      contexts: [{ name, context: { cluster: "local", user: name } }],
    };
    return write(`${name}.kubeconfig`, JSON.stringify(config, null, 2));
  };

  const flags = [
    ...servingFlags,
    `--client-ca-file=${caFile}`,
    `--token-auth-file=${write("tokens.csv", `${tokens.admin},admin,1,system:masters\n${tokens.tenant},tenant,2,tenants\n`)}`,
    "--service-account-issuer=https://localhost",
    `--service-account-key-file=${accountKeyFile}`,
    `--service-account-signing-key-file=${accountKeyFile}`,
    `--requestheader-client-ca-file=${frontProxy.caFile}`,
    "--requestheader-allowed-names=front-proxy-client",
    "--requestheader-username-headers=X-Remote-User",
    "--requestheader-group-headers=X-Remote-Group",
    "--requestheader-extra-headers-prefix=X-Remote-Extra-",
    `--proxy-client-cert-file=${frontProxy.certificateFile}`,
    `--proxy-client-key-file=${frontProxy.keyFile}`,
  ];
  return { flags, authority, caFile, frontProxy, tokens, writeKubeconfig };
}
