import { isBesideCozystack } from "../definitions/companions.js";
import { ROLLOUTS } from "../definitions/crds/rollout.js";
import { DEFAULT_GROUP } from "../releases/identity.js";
import type { CozystackAccess } from "../server/cozystack/beside-cozystack.js";
import { findCozystackService } from "../server/cozystack/api-service.js";
import { CozyschemaError } from "../errors/errors.js";
import type { ConnectedCluster } from "./cluster.js";
import type { ServeFlags } from "./serve-flags.js";

/** With `--cozystack`, the way to its server. Refuses flags that do not fit each other or the cluster. */
export async function cozystackAccess(
  { client, connection }: ConnectedCluster,
  flags: ServeFlags,
): Promise<CozystackAccess | undefined> {
  if (flags.cozystack) {
    if (flags.group === DEFAULT_GROUP) return { connection, service: await findCozystackService(client) };
    throw new CozyschemaError("usage", `--cozystack serves Cozystack's own group, ${DEFAULT_GROUP}; leave out --group`);
  }
  // `migrate` and `status` would look for controls and status where this server does not.
  if (await isBesideCozystack(client)) {
    const crd = `${ROLLOUTS.plural}.${ROLLOUTS.group}`;
    throw new CozyschemaError("cluster", `the cluster is set up for --cozystack; pass that, or delete the CRD ${crd}`);
  }
  return undefined;
}
