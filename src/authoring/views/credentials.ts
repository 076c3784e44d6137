import type { SchemaNode } from "../../schema/types.js";
import { placesIn } from "../../view/place.js";
import type { ViewPlace } from "../../view/types.js";

/** The last words of a name that holds a credential, as in `adminPassword`, `s3SecretKey` and `api_token`. */
const CREDENTIAL =
  /(password|passwd|passphrase|token|credential|(client|shared|api|jwt|hmac|signing)secret|^secret|(access|secret|private|api|auth|license|encryption)key)s?$/;
/** `existingClientSecret` and `passwordRef.secretKey` point into a Secret, and hold nothing secret themselves. */
const REFERENCE = /(^|\.)existing|ref\./;

/** The fields that look as if they held a credential, going by their names and formats. */
export function credentialsIn(root: SchemaNode): ViewPlace[] {
  return [...placesIn(root)].filter(({ pattern, node }) => {
    if (node.type !== "string" || node.source.enum !== undefined) return false;
    if (node.source.format === "password") return true;
    const keys = pattern
      .filter((step) => typeof step === "string")
      .map((key) => key.replace(/[-_]/g, "").toLowerCase());
    return CREDENTIAL.test(keys.at(-1) ?? "") && !REFERENCE.test(keys.slice(-2).join("."));
  });
}
