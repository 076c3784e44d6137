import { randomBytes, timingSafeEqual } from "node:crypto";
import { readFileSync } from "node:fs";
import { createAuthority, isCertificateUsable, issueCertificate, type KeyPair } from "../../kube/certificates.js";
import { parseJson, stringifyJson } from "../../values/json.js";
import { stringAt, valueAt } from "../../values/path.js";
import { bearerToken } from "../access/bearer.js";
import type { Access } from "../types.js";
import { writePrivateFile } from "./private-file.js";

export const LOOPBACK = "127.0.0.1";
const HOSTS = [LOOPBACK, "localhost"];
const FORMAT = 1;

export interface Credentials extends KeyPair {
  authority: string;
  token: string;
}

/** They are kept, so that a client which is running survives a restart. Any that cannot be used are replaced. */
export async function loadCredentials(file: string): Promise<Credentials> {
  const kept = readCredentials(file);
  if (kept !== undefined && isCertificateUsable(kept, { hosts: HOSTS, days: 30 })) return kept;
  const authority = await createAuthority("cozyschema-dev-ca");
  const serving = await issueCertificate(authority, { commonName: "cozyschema-dev", hosts: HOSTS });
  const credentials = { ...serving, authority: authority.certificate, token: randomBytes(32).toString("hex") };
  writePrivateFile(file, stringifyJson({ format: FORMAT, ...credentials }));
  return credentials;
}

function readCredentials(file: string): Credentials | undefined {
  try {
    const kept = parseJson(readFileSync(file, "utf8"));
    const [certificate, key, authority, token] = ["certificate", "key", "authority", "token"].map((name) =>
      stringAt(kept, name),
    );
    return valueAt(kept, "format") === FORMAT && certificate && key && authority && token
      ? { certificate, key, authority, token }
      : undefined;
  } catch {
    return undefined;
  }
}

/** Whoever has the token may do anything. Other users of the machine cannot read it, and no browser sends it. */
export function tokenAccess({ token }: Credentials): Access {
  const expected = Buffer.from(token);
  return {
    authenticate(request) {
      const given = Buffer.from(bearerToken(request) ?? "");
      const isRight = given.length === expected.length && timingSafeEqual(given, expected);
      return Promise.resolve(isRight ? { name: "developer", uid: undefined, groups: [], extra: {} } : undefined);
    },
    isAllowed: () => Promise.resolve(true),
  };
}
