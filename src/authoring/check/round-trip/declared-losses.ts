import { pathsOfLoss } from "../../../conversion/losses.js";
import type { Converter, Loss } from "../../../conversion/types.js";
import type { Values } from "../../../values/value.js";
import { nodeAtPath } from "../../fields.js";
import type { CheckFinding } from "../finding.js";
import { startsInOlder } from "./routes.js";
import { type Fault, lossesCovering, type Route } from "./trip.js";

/** Tells declared losses from the others, and remembers which declarations were needed. */
export class DeclaredLosses {
  readonly #applied = new Set<Loss>();

  /** A change has a path of its own. A failure has none: it is declared if `smallest` sets a field that is. */
  covers(route: Route, fault: Fault, smallest?: Values): boolean {
    // What only the newer version has is no loss, so there is nothing to declare about it.
    const isFromNewerTarget = route.start !== route.owner && !startsInOlder(route);
    if (isFromNewerTarget && "path" in fault && !nodeAtPath(route.owner.compiled.root, fault.path)) return false;
    const { losses } = route.owner.conversion;
    if (fault.kind === "harmless" && losses.some(({ path }) => path.startsWith(`${fault.field}.`))) return true;
    const covering =
      "path" in fault
        ? lossesCovering(losses, fault)
        : losses.filter((loss) => smallest !== undefined && pathsOfLoss(loss, smallest).length > 0);
    for (const loss of covering) this.#applied.add(loss);
    return covering.length > 0;
  }

  unused({ versions }: Converter): CheckFinding[] {
    return versions.flatMap(({ name, conversion, locate }) =>
      conversion.losses.flatMap((loss, index): CheckFinding[] => {
        if (this.#applied.has(loss)) return [];
        const message = `the loss of ${loss.path} never applies: no ${name} value loses anything there; remove it or correct its path`;
        const location = locate(["conversion", "losses", index, "path"]);
        return [{ severity: "error", rule: "unused-loss", location, message, field: loss.path }];
      }),
    );
  }
}
