import { helmDifference } from "../../../conversion/chart/merge.js";
import { differences } from "../../../values/differences.js";
import { CozyschemaError } from "../../../errors/errors.js";
import { formatPath, valueAt, withValueAt } from "../../../values/path.js";
import { filterKeys, isEqual, isMap, type Values } from "../../../values/value.js";
import type { Moves } from "../../files/yaml-rewriter.js";
import { leafValuesOf, upToList } from "../paths.js";
import { mergeLayers, withoutNulls } from "./merge.js";
import { type ValuesConversion, migrateValues } from "./migrate-values.js";

/** One of the sets of values that Helm merges, after a conversion. */
export interface ConvertedLayer {
  values: Values;
  moves: Moves;
}

/**
 * Converts layers so that each, on top of those below it, gives the chart what it did before. A layer cannot be
 * converted alone: once `ports` is a list, a layer that changes one port must repeat the others, and a default that one
 * layer pins would hide what a lower one sets. The results have no `_version`.
 */
export function convertLayers(layers: readonly Values[], conversion: ValuesConversion): ConvertedLayer[] {
  const converted: ConvertedLayer[] = [];
  for (const [index, layer] of layers.entries()) {
    const { values: goal, moves } = migrateValues(mergeLayers(layers.slice(0, index + 1)), conversion);
    const below = mergeLayers(converted.map(({ values }) => values));
    const values = index === 0 ? goal : layerFor({ below, goal, written: layer, moves }, conversion);
    converted.push({ values, moves });
  }
  return converted;
}

interface LayerStep {
  below: Values;
  /** What the layers up to this one should amount to. */
  goal: Values;
  written: Values;
  moves: Moves;
}

export function layerFor({ below, goal, written, moves }: LayerStep, { converter, to }: ValuesConversion): Values {
  const chartValues = (values: Values): Values => converter.chartValues({ values: { ...values, _version: to } });
  const wanted = chartValues(goal);
  // A layer cannot take back a key that a lower one sets. Where the goal leaves it to the default, it must repeat that.
  const needed = leafValuesOf(below).reduce((values, leaf) => {
    const path = upToList(leaf.path);
    return valueAt(goal, ...path) === undefined ? withValueAt(values, path, valueAt(wanted, ...path)) : values;
  }, goal);
  const layer = withStated(helmDifference(below, needed), { goal, written, moves });
  // To a template, a key that is null is as good as absent.
  const [fault] = differences(withoutNulls(chartValues(mergeLayers([below, layer]))), withoutNulls(wanted));
  if (fault === undefined) return layer;
  const detail = `no layer in ${to} can give the same ${formatPath(fault)} on top of the ones below; join the layers`;
  throw new CozyschemaError("invalid-values", detail);
}

/** What a layer states stays in it, even where the layers below have the same today. */
export function withStated(layer: Values, { goal, written, moves }: Omit<LayerStep, "below">): Values {
  let result = layer;
  for (const leaf of leafValuesOf(filterKeys(written, (key) => key !== "_version"))) {
    const path = upToList(moves(leaf.path) ?? []);
    const value = path.length === 0 ? undefined : valueAt(goal, ...path);
    if (value === undefined || valueAt(result, ...path) !== undefined) continue;
    // An empty map states nothing of what the layers below have put in it.
    result = withValueAt(result, path, isEqual(leaf.value, {}) && isMap(value) ? {} : value);
  }
  return result;
}
