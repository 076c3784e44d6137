import { spawn } from "node:child_process";
import { messageOf } from "../errors/errors.js";
import { parseJson, stringifyJson } from "../values/json.js";
import { listAt, mapAt, stringAt, valueAt } from "../values/path.js";
import type { Value, Values } from "../values/value.js";
import { type KubeconfigEntry, readConfigFile } from "./kubeconfig-files.js";
import type { Connection, Credentials } from "./types.js";

type CredentialSource = NonNullable<Connection["credentials"]>;

/** The kubelet replaces a projected token minutes before it expires. */
const TOKEN_FILE_LIFETIME_MS = 60_000;
/** So that credentials do not expire between our check and the server's. */
const EXPIRY_MARGIN_MS = 5000;

interface Expiring {
  credentials: Credentials;
  expiresAt: number;
}

/** The credentials of a kubeconfig's user. `cluster` is what an exec plugin is told if it asks. */
export function credentialsOf(user: KubeconfigEntry, cluster: Values): CredentialSource {
  if (mapAt(user.fields, "auth-provider") !== undefined) {
    throw user.error("auth-provider is not supported; use an exec plugin, such as kubelogin for OIDC");
  }
  const own = { certificate: user.pem("client-certificate"), key: user.pem("client-key") };
  if ((own.certificate === undefined) !== (own.key === undefined)) {
    throw user.error("client-certificate and client-key must be given together");
  }
  const tokenFile = user.text("tokenFile");
  const token = user.text("token");
  const username = user.text("username");
  if (tokenFile !== undefined) return tokenFileCredentials(user.resolve(tokenFile), own);
  if (token !== undefined) return () => ({ ...own, authorization: `Bearer ${token.trim()}` });
  if (username !== undefined) {
    const pair = Buffer.from(`${username}:${user.text("password") ?? ""}`).toString("base64");
    return () => ({ ...own, authorization: `Basic ${pair}` });
  }
  const needsPlugin = own.certificate === undefined && mapAt(user.fields, "exec") !== undefined;
  return needsPlugin ? cached(() => runPlugin(user, cluster)) : () => own;
}

export function tokenFileCredentials(file: string, others: Credentials = {}): CredentialSource {
  return cached(() => ({
    credentials: { ...others, authorization: `Bearer ${readConfigFile(file).trim()}` },
    expiresAt: Date.now() + TOKEN_FILE_LIFETIME_MS,
  }));
}

/** Loads again after expiry or a refusal. Requests that arrive meanwhile share the one load. */
function cached(load: () => Expiring | Promise<Expiring>): CredentialSource {
  let known: Expiring | undefined;
  let loading: Promise<Expiring> | undefined;
  return async (refused) => {
    if (known === undefined || known.credentials === refused || Date.now() >= known.expiresAt) {
      loading ??= Promise.resolve()
        .then(load)
        .finally(() => (loading = undefined));
      known = await loading;
    }
    return known.credentials;
  };
}

/** See https://kubernetes.io/docs/reference/access-authn-authz/authentication/#client-go-credential-plugins */
async function runPlugin(user: KubeconfigEntry, cluster: Values): Promise<Expiring> {
  const exec = mapAt(user.fields, "exec");
  const command = user.text("exec", "command");
  const apiVersion = user.text("exec", "apiVersion");
  if (command === undefined || apiVersion === undefined) throw user.error("exec needs a command and an apiVersion");
  const args = listAt(exec, "args");
  if (!args.every((arg) => typeof arg === "string")) throw user.error("exec.args must be strings");
  const mode = user.text("exec", "interactiveMode");
  const interactive = mode !== "Never" && process.stdin.isTTY === true;
  if (mode === "Always" && !interactive) throw user.error(`${command} needs a terminal`);

  const spec: Values = valueAt(exec, "provideClusterInfo") === true ? { interactive, cluster } : { interactive };
  const env: NodeJS.ProcessEnv = { ...process.env };
  for (const entry of listAt(exec, "env")) env[stringAt(entry, "name") ?? ""] = stringAt(entry, "value");
  env.KUBERNETES_EXEC_INFO = stringifyJson({ apiVersion, kind: "ExecCredential", spec });

  const output = await new Promise<string>((resolve, reject) => {
    const program = /[/\\]/.test(command) ? user.resolve(command) : command;
    const child = spawn(program, args, { env, stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"] });
    let text = "";
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => (text += chunk));
    child.on("error", (error) => {
      reject(user.error(`cannot run ${command}: ${stringAt(exec, "installHint")?.trim() ?? messageOf(error)}`));
    });
    child.on("close", (code, signal) => {
      if (code === 0) resolve(text);
      else reject(user.error(`${command} failed (${signal ?? `exit code ${code}`})`));
    });
  });
  const granted = readExecCredential(output);
  if (granted === undefined) throw user.error(`${command} did not print an ExecCredential with a token or certificate`);
  return granted;
}

function readExecCredential(output: string): Expiring | undefined {
  let answer: Value;
  try {
    answer = parseJson(output);
  } catch {
    return undefined;
  }
  const read = (field: string): string | undefined => stringAt(answer, "status", field) || undefined;
  const token = read("token");
  const certificate = read("clientCertificateData");
  const key = read("clientKeyData");
  if (token === undefined && (certificate === undefined || key === undefined)) return undefined;
  const expiry = Date.parse(read("expirationTimestamp") ?? "");
  return {
    credentials: { authorization: token && `Bearer ${token}`, certificate, key },
    expiresAt: Number.isNaN(expiry) ? Infinity : expiry - EXPIRY_MARGIN_MS,
  };
}
