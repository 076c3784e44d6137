import type { Stored } from "../conversion/types.js";
import { CozyschemaError } from "../values/errors.js";
import { parseJson, stringifyJson } from "../values/json.js";
import { mapAt, stringAt } from "../values/path.js";
import { isMap, type Values } from "../values/value.js";

export const PRESERVED_ANNOTATION = "cozystack.io/preserved";

/** The values and the preserved data of a HelmRelease. */
export function storedOf(release: Values): Stored {
  const values = mapAt(release, "spec", "values") ?? {};
  const text = stringAt(release, "metadata", "annotations", PRESERVED_ANNOTATION);
  return text === undefined ? { values } : { values, preserved: parsePreserved(text) };
}

export function isStamped(release: Values): boolean {
  return (mapAt(release, "spec", "values")?._version ?? null) !== null;
}

/** A copy of the release that holds `stored`, and is otherwise the same. */
export function withStored(release: Values, stored: Stored): Values {
  const annotations = { ...mapAt(release, "metadata", "annotations") };
  if (stored.preserved === undefined) delete annotations[PRESERVED_ANNOTATION];
  else annotations[PRESERVED_ANNOTATION] = stringifyJson(stored.preserved);

  const metadata: Values = { ...mapAt(release, "metadata"), annotations };
  if (Object.keys(annotations).length === 0) delete metadata.annotations;
  return { ...release, metadata, spec: { ...mapAt(release, "spec"), values: stored.values } };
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
