import type { Stored } from "../conversion/types.js";
import { withAnnotation } from "../values/annotations.js";
import { CozyschemaError } from "../values/errors.js";
import { parseJson, stringifyJson } from "../values/json.js";
import { mapAt, stringAt } from "../values/path.js";
import { isMap, type Values } from "../values/value.js";

const PRESERVED_ANNOTATION = "cozystack.io/preserved";

/** The values and the preserved data of a HelmRelease. */
export function storedOf(release: Values): Stored {
  const values = mapAt(release, "spec", "values") ?? {};
  const preserved = preservedOf(release);
  return preserved === undefined ? { values } : { values, preserved };
}

export function isStamped(release: Values): boolean {
  return (mapAt(release, "spec", "values")?._version ?? null) !== null;
}

/** A copy of the release that holds `stored`, and is otherwise the same. */
export function withStored(release: Values, stored: Stored): Values {
  const annotated = withPreserved(release, stored.preserved && stringifyJson(stored.preserved));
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
