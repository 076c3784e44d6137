import { isCoveredBy, pathsOfLoss } from "../../../conversion/losses.js";
import type { Loss } from "../../../conversion/types.js";
import { didYouMean } from "../../../values/suggest.js";
import { isMap, type Values } from "../../../values/value.js";
import { nodeAtPath } from "../../fields.js";
import type { CheckFinding } from "../finding.js";
import type { Change } from "./changes.js";
import { startsInOlder } from "./routes.js";
import type { Fault, Route } from "./trip.js";

/** Tells declared losses from the others, and remembers which declarations were needed. */
export class DeclaredLosses {
  readonly #applied = new Set<Loss>();
  /** The fields that are lost with no declaration, one of which a mistyped path may have meant. */
  readonly #undeclared = new Set<string>();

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
    if (covering.length === 0 && fault.field !== "" && startsInOlder(route)) this.#undeclared.add(fault.field);
    return covering.length > 0;
  }

  /** The declarations that none of the trips on these routes needed. */
  unused(routes: readonly Route[]): CheckFinding[] {
    return [...new Set(routes.map(({ owner }) => owner))].flatMap(({ name, conversion, locate }) =>
      conversion.losses.flatMap((loss, index): CheckFinding[] => {
        if (this.#applied.has(loss)) return [];
        const hint = didYouMean(loss.path.replace(/^spec\./, ""), this.#undeclared);
        const message = `the loss of ${loss.path} never applies: no ${name} value loses anything there; remove it or correct its path${hint}`;
        const location = locate(["conversion", "losses", index, "path"]);
        return [{ severity: "error", rule: "unused-loss", location, message, field: loss.path }];
      }),
    );
  }
}

/** The declared losses that together account for a change. There are none if any part of it is undeclared. */
function lossesCovering(losses: readonly Loss[], { path, before, after }: Omit<Change, "kind" | "field">): Loss[] {
  const whole = losses.filter((loss) => isCoveredBy(loss, Array.isArray(before) ? [...path, 0] : path));
  if (whole.length > 0 || after !== undefined || !isMap(before)) return whole;
  const parts = Object.entries(before).map(([key, value]) =>
    lossesCovering(losses, { path: [...path, key], before: value, after }),
  );
  return parts.every((part) => part.length > 0) ? parts.flat() : [];
}
