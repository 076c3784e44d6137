import { splitApiVersion } from "../apimachinery/names.js";
import type { CrdConversion } from "../definitions/crd-conversion.js";
import { CozyschemaError } from "../errors/errors.js";
import { objectKey } from "../kube/informer.js";
import { loggable } from "../kube/loggable.js";
import { convertObject } from "../releases/custom-object.js";
import { stringifyJson } from "../values/json.js";
import { stringAt } from "../values/path.js";
import type { Values } from "../values/value.js";
import type { ReviewDirection } from "./observer.js";

/** The CRDConversion of a kind, or why none is in service. `crd` is absent if the cluster has none. */
export type Lookup = { crd: string; conversion: CrdConversion } | { crd: string | undefined; problem: string };

export type LookUp = (group: string, kind: string) => Lookup;

/** What became of some objects of a review. It is plain data, so that it can come from another thread. */
export interface ConvertedObjects {
  /** The objects as JSON, with commas between them. */
  text: string;
  count: number;
  /** That of the last object. */
  direction: ReviewDirection | undefined;
  /** The lists in which a hidden value went to no item. */
  unplaced: { direction: ReviewDirection; object: string; list: string }[];
  /** Why the conversion stopped. The message is for the caller, and may quote values. */
  failure?: { direction: ReviewDirection; object: string; message: string; loggable: string };
}

/** How objects of one `apiVersion` and `kind` convert. */
interface KindRoute {
  apiVersion: string;
  kind: string;
  lookup: Lookup;
  direction: ReviewDirection;
}

/** Converts objects up to the first that fails. */
export function convertObjects(objects: Values[], desiredApiVersion: string, lookUp: LookUp): ConvertedObjects {
  const unplaced: ConvertedObjects["unplaced"] = [];
  const converted: Values[] = [];
  let route: KindRoute | undefined;
  for (const object of objects) {
    if (route === undefined || route.apiVersion !== object.apiVersion || route.kind !== object.kind) {
      route = conversionRouteOf(object, desiredApiVersion, lookUp);
    }
    const { lookup, direction, kind } = route;
    try {
      if ("problem" in lookup) throw new CozyschemaError("blocked", lookup.problem);
      const onUnplaced = (list: string): void => void unplaced.push({ direction, object: objectKey(object), list });
      converted.push(convertObject(lookup.conversion.converter, object, desiredApiVersion, onUnplaced));
    } catch (error) {
      if (!(error instanceof CozyschemaError)) throw error;
      const message = `cannot convert ${kind} ${objectKey(object)} to ${desiredApiVersion}: ${error.message}`;
      const failure = { direction, object: objectKey(object), message, loggable: loggable(error) };
      return { text: "", count: 0, direction, unplaced, failure };
    }
  }
  const text = stringifyJson(converted).slice(1, -1);
  return { text, count: converted.length, direction: route?.direction, unplaced };
}

function conversionRouteOf(object: Values, desiredApiVersion: string, lookUp: LookUp): KindRoute {
  const apiVersion = stringAt(object, "apiVersion") ?? "";
  const kind = stringAt(object, "kind") ?? "";
  const from = splitApiVersion(apiVersion);
  const to = splitApiVersion(desiredApiVersion);
  const lookup: Lookup =
    from.group === to.group ? lookUp(from.group, kind) : { crd: undefined, problem: "it is of another API group" };
  // The caller chooses these names, and must not be able to make up labels.
  const versions = "conversion" in lookup ? lookup.conversion.versions : [];
  const known = (version: string): string => (versions.includes(version) ? version : "");
  const direction = { crd: lookup.crd ?? "", from: known(from.version), to: known(to.version) };
  return { apiVersion, kind, lookup, direction };
}
