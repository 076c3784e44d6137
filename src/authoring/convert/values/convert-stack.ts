import type { Values } from "../../../values/value.js";
import type { DocumentReport } from "../report.js";
import { needsStamp } from "./choose-version.js";
import { validateFields, validateResult, type Leniency } from "./validate.js";
import { type ConvertedLayer, convertLayers, layerFor } from "./layers.js";
import { mergeLayers } from "./merge.js";
import { type ValuesConversion, migrateValues } from "./migrate-values.js";
import { convertSettings, type Setting, withSettings } from "./settings.js";

/** All the values of one release. */
export interface Stack {
  /** At least one, the lowest first. */
  layers: Values[];
  settings?: Setting[];
  preserved?: Values | undefined;
}

export interface ConvertedStack {
  layers: ConvertedLayer[];
  settings: Setting[];
  preserved: Values | undefined;
}

export interface StackOptions extends Leniency {
  /** The chart's guard wants a `_version`, so the top layer always gets one. */
  isStamped?: boolean;
}

/** Gives nothing when it reports an error. The report's paths are those of the merged values. */
export function convertStack(
  stack: Stack,
  conversion: ValuesConversion,
  { report, ...options }: StackOptions & { report: DocumentReport },
): ConvertedStack | undefined {
  const { layers, settings = [], preserved } = stack;
  const whole = withSettings(mergeLayers(layers), settings);
  if (!validateFields(whole, conversion, report, options)) return undefined;

  return report.catching([], () => {
    const migrated = migrateValues(whole, conversion, preserved && { preserved });
    if (!validateResult(migrated, conversion, report, options)) return undefined;
    const isUnchanged = conversion.from === conversion.to && conversion.isSparse;
    const converted = isUnchanged
      ? { layers: layers.map((values) => ({ values, moves: migrated.moves })), settings }
      : convertParts(stack, conversion);
    const stampedLayers = converted.layers.map((layer, index) => {
      const isStamped = options.isStamped === true && index === layers.length - 1;
      return withStamp(layer, { written: layers[index] ?? {}, isStamped }, conversion);
    });
    return { ...converted, layers: stampedLayers, preserved: isUnchanged ? preserved : migrated.preserved };
  });
}

/** The top layer is the one that is in the release itself, beside its settings and its preserved data. */
function convertParts(stack: Stack, conversion: ValuesConversion): Omit<ConvertedStack, "preserved"> {
  const { layers, settings = [], preserved } = stack;
  const lower = convertLayers(layers.slice(0, -1), conversion);
  const merged = mergeLayers(layers);
  const { values, moves } = migrateValues(merged, conversion, preserved && { preserved });
  const top = settings.length === 0 ? { values, settings } : convertSettings(merged, settings, conversion);
  const step = {
    below: mergeLayers(lower.map((layer) => layer.values)),
    goal: top.values,
    written: layers.at(-1) ?? {},
  };
  const own = lower.length === 0 ? top.values : layerFor({ ...step, moves }, conversion);
  const topMoves = settings.length === 0 ? moves : migrateValues(withSettings(merged, settings), conversion).moves;

  const isAmbiguous = settings.length > 0 && needsStamp(withSettings(own, top.settings), conversion);
  const stamp: Values = isAmbiguous ? { _version: conversion.to } : {};
  return { layers: [...lower, { values: { ...stamp, ...own }, moves: topMoves }], settings: top.settings };
}

function withStamp(
  layer: ConvertedLayer,
  { written, isStamped }: { written: Values; isStamped: boolean },
  conversion: ValuesConversion,
): ConvertedLayer {
  const { values } = layer;
  if (values._version !== undefined) return layer;
  const hadStamp = (written._version ?? null) !== null;
  const isWanted = isStamped || hadStamp || (conversion.isSparse && needsStamp(values, conversion));
  return isWanted ? { ...layer, values: { _version: conversion.to, ...values } } : layer;
}
