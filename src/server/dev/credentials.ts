import { randomBytes, timingSafeEqual } from "node:crypto";
import { createAuthority, isCertificateUsable, issueCertificate, type KeyPair } from "../../kube/certificates.js";
import { stringifyJson } from "../../values/json.js";
import { stringAt } from "../../values/path.js";
import { bearerToken } from "../access/bearer.js";
import type { Access } from "../types.js";
import { readOwnFile, writePrivateFile } from "./private-file.js";

export const LOOPBACK = "127.0.0.1";
const HOSTS = [LOOPBACK, "localhost"];
const FORMAT = 1;

export interface DevCredentials extends KeyPair {
  authority: string;
  token: string;
}

/** They are kept, so that a client which is running survives a restart. Ours are replaced once they are of no use. */
export async function loadCredentials(file: string): Promise<DevCredentials> {
  const kept = readCredentials(file);
  if (kept !== undefined && isCertificateUsable(kept, { hosts: HOSTS, days: 30 })) return kept;
  const authority = await createAuthority("cozyschema-dev-ca");
  const serving = await issueCertificate(authority, { commonName: "cozyschema-dev", hosts: HOSTS });
  const credentials = { ...serving, authority: authority.certificate, token: randomBytes(32).toString("hex") };
  writePrivateFile(file, stringifyJson({ format: FORMAT, ...credentials }));
  return credentials;
}

function readCredentials(file: string): DevCredentials | undefined {
  const kept = readOwnFile(file, ({ format, authority }) => format !== undefined && authority !== undefined);
  const [certificate, key, authority, token] = ["certificate", "key", "authority", "token"].map((name) =>
    stringAt(kept, name),
  );
  return kept?.format === FORMAT && certificate && key && authority && token
    ? { certificate, key, authority, token }
    : undefined;
}

/** Whoever has the token may do anything. Other users of the machine cannot read it, and no browser sends it. */
export function tokenAccess({ token }: DevCredentials): Access {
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
