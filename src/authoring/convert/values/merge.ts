import { clone, getOwn, isMap, setOwn, type Value, type Values } from "../../../values/value.js";
import { mergeValues } from "../../../values/yaml/index.js";

/** Lays values files over each other, as `helm -f` and Flux do. A null stays, to delete a default later. */
export function mergeLayers(layers: readonly Values[]): Values {
  return layers.reduce<Values>((merged, layer) => mergeValues(merged, clone(layer)), {});
}

/** Applies a patch as Kustomize does to a custom resource: as a layer, except that a null removes its key. */
export function withMergePatch(base: Values, patch: Values): Values {
  const result = { ...base };
  for (const [key, value] of Object.entries(patch)) {
    const earlier = getOwn(base, key);
    if (value === null) delete result[key];
    else setOwn(result, key, isMap(value) ? withMergePatch(isMap(earlier) ? earlier : {}, value) : value);
  }
  return result;
}

/** A value without the keys that are null, at any depth but inside lists. */
export function withoutNulls(value: Value): Value {
  if (!isMap(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item)]));
}
