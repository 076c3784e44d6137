import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { KubeClient } from "../../kube/types.js";
import { messageOf } from "../../errors/errors.js";
import { mapAt, stringAt, stringsAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import { unavailable } from "../failures.js";
import { ConcurrencyLimit } from "../http/concurrency-limit.js";
import type { Attributes, User } from "../types.js";

/** How long a yes is remembered, as on every aggregated server. A no is never remembered. */
const LIFETIME_MS = 10_000;
const MAX_REMEMBERED = 10_000;
/** Anyone who can reach the port can ask for a token to be reviewed. */
const MAX_TOKEN_REVIEWS = 100;

interface Reviews {
  userOf(token: string): Promise<User | undefined>;
  isAllowed(user: User, attributes: Attributes): Promise<boolean>;
}

/** Asks the cluster who holds a token and what a user may do. When the cluster cannot be asked, both fail with 503. */
export function createReviews(client: KubeClient): Reviews {
  const remembered = new LRUCache<string, Values>({ max: MAX_REMEMBERED, ttl: LIFETIME_MS });
  const tokenReviews = new ConcurrencyLimit(2 * MAX_TOKEN_REVIEWS, "token reviews in progress");

  async function review(group: string, kind: string, spec: Values, verdict: string): Promise<Values | undefined> {
    const key = createHash("sha256").update(JSON.stringify(spec)).digest("base64");
    const known = remembered.get(key);
    if (known !== undefined) return known;

    const path = `/apis/${group}/v1/${kind.toLowerCase()}s`;
    const answer = await client
      .request({ method: "POST", path, body: { apiVersion: `${group}/v1`, kind, spec } })
      .catch((error: unknown) => {
        throw unavailable(`access cannot be checked: the ${kind} failed: ${messageOf(error)}`, error);
      });
    const status = mapAt(answer, "status");
    if (status?.[verdict] !== true) return undefined;
    remembered.set(key, status);
    return status;
  }

  return {
    async userOf(token) {
      const status = await tokenReviews.hold("", () =>
        review("authentication.k8s.io", "TokenReview", { token }, "authenticated"),
      );
      const name = stringAt(status, "user", "username");
      if (!name) return undefined;
      const extra = Object.entries(mapAt(status, "user", "extra") ?? {}).map(
        ([key, values]) => [key, stringsAt(values)] as const,
      );
      return {
        name,
        uid: stringAt(status, "user", "uid"),
        groups: stringsAt(status, "user", "groups"),
        extra: Object.fromEntries(extra),
      };
    },

    async isAllowed({ name, uid = "", groups, extra }, attributes) {
      // kube-apiserver lets this group do anything without asking its authorizers.
      if (groups.includes("system:masters")) return true;
      const asked = Object.fromEntries(
        Object.entries<string | undefined>({ ...attributes }).map(([key, value = ""]) => [key, value]),
      );
      const spec = {
        user: name,
        uid,
        groups,
        extra,
        ["path" in attributes ? "nonResourceAttributes" : "resourceAttributes"]: asked,
      };
      return (await review("authorization.k8s.io", "SubjectAccessReview", spec, "allowed")) !== undefined;
    },
  };
}
