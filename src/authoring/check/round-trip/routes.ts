import type { Converter, Version } from "../../../conversion/types.js";
import { compareAge } from "../../../definitions/version-order.js";
import { isRankedVersion } from "../../../values/names.js";
import type { Fault, Route } from "./trip.js";

/** Both ways round each conversion. When every step is lossless, so is any chain of steps. */
export function routesOf(converter: Converter): Route[] {
  return converter.versions.flatMap((owner) => {
    if (owner.target === undefined) return [];
    const target = converter.version(owner.target);
    return [
      { start: owner, via: target, owner },
      { start: target, via: owner, owner },
    ];
  });
}

/** Whether a route starts in the older of its versions, all of whose values must come back. */
export function startsInOlder({ start, via, owner }: Route): boolean {
  const ownerIsNewer = isNewer(owner, owner === start ? via : start);
  return (owner === start) !== ownerIsNewer;
}

/** A name that does not follow Kubernetes's pattern is never newer. */
function isNewer(version: Version, other: Version): boolean {
  return [version, other].every(({ name }) => isRankedVersion(name)) && compareAge(version.name, other.name) > 0;
}

/**
 * How much a fault matters. A newer version may say more than an older one: that is kept through edits, and is no
 * loss. It may then also show a value that the older schema would not accept, though never one of the wrong shape.
 */
export function severityOf(route: Route, fault: Fault): "error" | "warning" | undefined {
  if (fault.kind === "failed") return "error";
  const isStrict = startsInOlder(route);
  if (fault.kind !== "invalid") return !isStrict ? undefined : fault.kind === "harmless" ? "warning" : "error";
  const hasWrongShape = ["FieldValueTypeInvalid", "FieldValueRequired"].includes(fault.error.reason);
  return isStrict || route.start === route.owner || hasWrongShape ? "error" : "warning";
}
