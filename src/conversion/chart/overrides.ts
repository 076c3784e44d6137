// A spec is the whole of an application, but what a release stores are overrides of its chart's values.yaml. This finds
// the overrides that give a spec: no more than it takes, beyond what the user has stated.
//
// If values.yaml has `{size: 1Gi, class: fast, tls: true}`, the spec `{size: 2Gi, class: fast}` is stored as `{size:
// 2Gi, tls: null}`. `class: fast` is stored too if the user wrote it, so that it outlasts a new default.

import type { SchemaNode } from "../../schema/types.js";
import { type Path, valueAt } from "../../values/path.js";
import { shapeOfKey } from "../../values/shape.js";
import { getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { matchProjected } from "../edits/match-items.js";
import type { Matches } from "../edits/pairing.js";
import { lacksKey } from "../fields.js";
import { apiDefault } from "./defaults.js";

/** What decides whether a default is written. Each has the shape of the spec, and the same place is meant in all. */
export interface Layers {
  /** The chart's values.yaml. */
  defaults: Value | undefined;
  /** What the release's values said so far. */
  stated: Value | undefined;
  /** The spec before a write. In a migration it is the spec itself. */
  before: Value | undefined;
  /** What the client of a write sent. */
  sent: Value | undefined;
  /** What the chart got before a migration, converted. A default that is missing here exists only in the API. */
  chartGot: Value | undefined;
  /** For a write that stores the schema's defaults, as a CRD does: those defaults. */
  pinned: Value | undefined;
}

export interface Overrides {
  values: Values;
  /** The fields that are written although the release did not state them. */
  added: Path[];
}

export function overridesFor(spec: Values, root: SchemaNode, layers: Layers): Overrides {
  const walk = { storesApiDefaults: layers.pinned !== undefined, added: [] };
  return { values: inMap(spec, root, layers, { ...walk, path: [] }), added: walk.added };
}

interface OverridesWalk {
  storesApiDefaults: boolean;
  added: Path[];
  /** There is none inside a value that Helm takes as a whole. */
  path: Path | undefined;
}

function layersAt({ defaults, stated, before, sent, chartGot, pinned }: Layers, key: string): Layers {
  const at = (layer: Value | undefined): Value | undefined => (isMap(layer) ? getOwn(layer, key) : undefined);
  return {
    defaults: at(defaults),
    stated: at(stated),
    before: at(before),
    sent: at(sent),
    chartGot: at(chartGot),
    pinned: at(pinned),
  };
}

function inMap(spec: Values, node: SchemaNode | undefined, layers: Layers, walk: OverridesWalk): Values {
  const result: Values = {};
  const keysOf = (layer: Value | undefined): string[] => (isMap(layer) ? Object.keys(layer) : []);
  for (const key of new Set([...keysOf(layers.stated), ...Object.keys(spec), ...keysOf(layers.defaults)])) {
    const inner = layersAt(layers, key);
    const path = walk.path && [...walk.path, key];
    // Such a map is reported in `added` by its fields, and any other value as a whole.
    const isMerged = isMap(inner.defaults) || isMap(inner.stated);
    const value = inField(getOwn(spec, key), { parent: node, key }, inner, {
      ...walk,
      path: isMerged ? path : undefined,
    });
    if (value === undefined) continue;
    setOwn(result, key, value);
    if (path && inner.stated === undefined && !(isMerged && isMap(value))) walk.added.push(path);
  }
  return result;
}

/** What to store for one field, if anything. */
function inField(
  value: Value | undefined,
  { parent, key }: { parent: SchemaNode | undefined; key: string },
  layers: Layers,
  walk: OverridesWalk,
): Value | undefined {
  const { defaults, stated, before, sent, chartGot, pinned } = layers;
  // A null that the user stated stays, as long as the field is unchanged and the version has it.
  const keepsNull = stated === null && isEqual(value, before) && !(parent && lacksKey(parent, key));
  if (value === undefined) return defaults !== undefined || keepsNull ? null : undefined;

  const isApiDefault = (): boolean => chartGot === undefined && isEqual(value, apiDefault(parent?.properties.get(key)));
  // The API shows its default for a null that deletes nothing in the chart. The chart still gets no value.
  if (keepsNull && defaults === undefined && isApiDefault()) return null;

  const written = inValue(value, shapeOfKey(parent, key), layers, walk);
  // Helm merges maps, so over a default map it is `{}` that changes nothing.
  const noOverride = isMap(value) && isMap(defaults) ? {} : defaults;
  const isNeeded = defaults === undefined ? !isApiDefault() : !isEqual(written, noOverride);
  const isPinned = pinned !== undefined || (defaults === undefined && walk.storesApiDefaults);
  if (isNeeded || isPinned) return written;

  // The value is only the default. It is stored if the user wrote it, in the release so far or in this write.
  const usersOwn = isEqual(value, before) ? stated : sent;
  // A map that held only what has moved elsewhere is not left behind empty.
  const isEmptied = isEqual(written, {}) && !isEqual(usersOwn, {});
  return usersOwn === undefined || usersOwn === null || isEmptied ? undefined : written;
}

function inValue(value: Value, node: SchemaNode | undefined, layers: Layers, walk: OverridesWalk): Value {
  if (isMap(value)) return inMap(value, node, layers, walk);
  if (!Array.isArray(value) || !value.some((item) => typeof item === "object")) return value;

  // Helm takes a list as a whole, so values.yaml gives its items nothing. Their fields may have API defaults, though.
  const matchesIn = (layer: Value | undefined): Matches => {
    if (layer === value) return [...value.keys()];
    return Array.isArray(layer) ? matchProjected(value, layer, node) : [];
  };
  const inBefore = matchesIn(layers.before);
  const inGot = matchesIn(layers.chartGot);
  const inSent = matchesIn(layers.sent);
  return value.map((item, index) => {
    const at = (layer: Value | undefined, matches: Matches): Value | undefined => valueAt(layer, matches[index] ?? -1);
    const itemLayers = {
      defaults: undefined,
      stated: at(layers.stated, inBefore),
      before: at(layers.before, inBefore),
      sent: at(layers.sent, inSent),
      chartGot: at(layers.chartGot, inGot),
      pinned: undefined,
    };
    return inValue(item, node?.items, itemLayers, { ...walk, path: undefined });
  });
}
