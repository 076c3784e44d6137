import { VALUES_FROM_CHECKED } from "../conversion/chart/values-from.js";
import { refuseAsBlocked } from "../conversion/stamp.js";
import type { Stored, StoredRelease } from "../conversion/types.js";
import { withAnnotation } from "../apimachinery/annotations.js";
import { CozyschemaError } from "../errors/errors.js";
import { parseJson, stringifyJson } from "../values/json.js";
import { listAt, mapAt, stringAt, valueAt } from "../values/path.js";
import { isEqual, isMap, type Value, type Values } from "../values/value.js";

export const PRESERVED_ANNOTATION = "cozystack.io/preserved";

/** What every release of the platform takes `_cluster` and `_namespace` from. It holds no field of any application. */
export const PLATFORM_VALUES = { kind: "Secret", name: "cozystack-values" };

/** The values and the preserved data of a HelmRelease. */
export function storedOf(release: Values): StoredRelease {
  const values = valueAt(release, "spec", "values") ?? {};
  if (!isMap(values)) refuseAsBlocked("its spec.values is not a map, so Flux ignores it; make it one");
  const preserved = preservedOf(release);
  const checkedFor = stringAt(release, "metadata", "annotations", VALUES_FROM_CHECKED);
  const hasValuesFrom = !listAt(release, "spec", "valuesFrom").every(isPlatformValues);
  return { values, ...(preserved && { preserved }), ...(hasValuesFrom && { valuesFrom: { checkedFor } }) };
}

function isPlatformValues(reference: Value): boolean {
  const [kind, name, targetPath] = ["kind", "name", "targetPath"].map((key) => stringAt(reference, key));
  return kind === PLATFORM_VALUES.kind && name === PLATFORM_VALUES.name && !targetPath;
}

export function isStamped(release: Values): boolean {
  return (mapAt(release, "spec", "values")?._version ?? null) !== null;
}

/** A copy of the release that holds `stored`, and is otherwise the same. */
export function withStored(release: Values, stored: Stored): Values {
  const annotated = withPreserved(release, stored.preserved && stringifyJson(stored.preserved));
  // Even `values: {}` where there were none would be a new generation.
  if (isEqual(stored.values, valueAt(release, "spec", "values") ?? {})) return annotated;
  return { ...annotated, spec: { ...mapAt(release, "spec"), values: stored.values } };
}

export function preservedOf(object: Values): Values | undefined {
  const text = stringAt(object, "metadata", "annotations", PRESERVED_ANNOTATION);
  return text === undefined ? undefined : parsePreserved(text);
}

export function withPreserved(object: Values, json: string | undefined): Values {
  return withAnnotation(object, PRESERVED_ANNOTATION, json);
}

function parsePreserved(text: string): Values {
  let cause: unknown;
  try {
    const preserved = parseJson(text);
    if (isMap(preserved)) return preserved;
  } catch (error) {
    cause = error;
  }
  const detail = `the annotation ${PRESERVED_ANNOTATION} is not a JSON object; restore it, or remove it to give up what it held`;
  throw new CozyschemaError("stored-format", detail, { cause });
}
