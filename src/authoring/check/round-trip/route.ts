import type { Converter, Version } from "../../../conversion/types.js";
import { formatPattern, type PathPattern } from "../../../values/path-pattern.js";
import { compareAge } from "../../../definitions/version-order.js";
import { isRankedVersion } from "../../../apimachinery/names.js";

/** From one version to its neighbour and back. `owner` is the one of the two that declares the conversion. */
export interface TripRoute {
  start: Version;
  via: Version;
  owner: Version;
  /** Where a field of `start` goes. */
  fieldsInVia: (pattern: PathPattern) => PathPattern[];
}

/** Both ways round each conversion. When every step is lossless, so is any chain of steps. */
export function routesOf(converter: Converter): TripRoute[] {
  return converter.versions.flatMap((owner) => {
    if (owner.target === undefined) return [];
    const target = converter.version(owner.target);
    return [
      { start: owner, via: target, owner, fieldsInVia: fieldMapping(converter, owner, target) },
      { start: target, via: owner, owner, fieldsInVia: fieldMapping(converter, target, owner) },
    ];
  });
}

/** To ask a template where a field goes takes several conversions, so each answer is kept. */
function fieldMapping(converter: Converter, from: Version, to: Version): TripRoute["fieldsInVia"] {
  const answers = new Map<string, PathPattern[]>();
  return (pattern) => {
    const key = formatPattern(pattern);
    const fields = answers.get(key) ?? converter.mapping({ from: from.name, to: to.name }).fields(pattern);
    answers.set(key, fields);
    return fields;
  };
}

/** Whether a route starts in the older of its versions, all of whose values must come back. */
export function startsInOlder({ start, via, owner }: TripRoute): boolean {
  const ownerIsNewer = isNewer(owner, owner === start ? via : start);
  return (owner === start) !== ownerIsNewer;
}

/** A name that does not follow Kubernetes's pattern is never newer. */
function isNewer(version: Version, other: Version): boolean {
  return [version, other].every(({ name }) => isRankedVersion(name)) && compareAge(version.name, other.name) > 0;
}
