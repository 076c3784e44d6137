import { ObjectConverter } from "../../../conversion/object-converter.js";
import type { Converter } from "../../../conversion/types.js";
import { contentOf, contentWithMetadataOf, convertObject } from "../../../releases/custom-object.js";
import { preservedOf, withPreserved } from "../../../releases/stored.js";
import { RESOURCE_KEYS } from "../../../schema/object-meta.js";
import { differences } from "../../../values/differences.js";
import { unlessRefused } from "../../../errors/errors.js";
import { valueAt, withValueAt } from "../../../values/path.js";
import { filterKeys, type Values } from "../../../values/value.js";
import { describeUnknownFields } from "../../value-faults.js";
import type { ReleasePlan } from "../plan.js";
import { faultsIn } from "../values/validate.js";
import { findLosses } from "../values/losses.js";
import type { ValuesConversion } from "../values/migrate-values.js";
import { movesOf } from "../values/moves.js";
import { Placeholders } from "../values/placeholders.js";

const objectConverters = new WeakMap<Converter, ObjectConverter>();

/** Converts a custom resource as the webhook does, so its preserved annotation is read, and written if it is needed. */
export function planCustomResource(plan: ReleasePlan, object: Values, conversion: ValuesConversion): void {
  const { converter, from, to, isSparse } = conversion;
  const { report } = plan.owner;
  const source = converter.version(from);
  const content = filterKeys(contentOf(object), (key) => key !== "sops");
  if (report.addFaults("error", describeUnknownFields(content, source, converter))) return;

  report.catching([], () => {
    const placeholders = new Placeholders(content, source.compiled.root);
    const header = filterKeys(object, (key) => RESOURCE_KEYS.has(key));
    const full = withDefaults(placeholders.standIns, converter, from);
    if (report.addFaults("error", faultsIn(source, { values: full, placeholders: placeholders.paths }, false))) return;

    const convert = (values: Values): Values => convertWhole({ ...header, ...values }, conversion);
    const converted = convert(placeholders.standIns);
    const restored = placeholders.restore(contentOf(converted), (values) => contentOf(convert(values)));
    const known = { values: withDefaults(contentOf(converted), converter, to), placeholders: restored.paths };
    if (report.addFaults("error", faultsIn(converter.version(to), known, false))) return;

    const losses = lossesOf({ ...header, ...full }, conversion);
    for (const { path, detail } of losses) report.add("warning", path, `${detail}; it is kept in an annotation`);
    // An annotation that would only keep the order of a list is not worth its place in a file.
    const isAnnotated = losses.length > 0 || preservedOf(object) !== undefined;
    const result = isAnnotated || converted.metadata === undefined ? converted : withPreserved(converted, undefined);
    const moves = movesOf(converter, conversion, contentWithMetadataOf({ ...header, ...full }));
    const rest = filterKeys(object, (key) => key === "sops");
    const whole = { ...filterKeys(result, (key) => RESOURCE_KEYS.has(key)), ...restored.values, ...rest };
    plan.change(plan.owner, isSparse && from === to ? object : whole, (path) =>
      RESOURCE_KEYS.has(String(path[0])) ? path : moves(path),
    );
  });
}

function withDefaults(content: Values, converter: Converter, version: string): Values {
  return contentOf(converter.project(content, { from: version, to: version }));
}

function convertTo(version: string, object: Values, { converter, identity }: ValuesConversion): Values {
  const objects = objectConverters.get(converter) ?? new ObjectConverter(converter.versions);
  objectConverters.set(converter, objects);
  return convertObject(objects, object, `${identity.group}/${version}`);
}

/** The object as the API would serve it. A sparse one leaves out each default that the API would fill in the same. */
function convertWhole(object: Values, conversion: ValuesConversion): Values {
  const { converter, from, to, isSparse } = conversion;
  const served = convertTo(to, { ...object, ...withDefaults(contentOf(object), converter, from) }, conversion);
  const wanted = withDefaults(contentOf(served), converter, to);
  if (!isSparse) return { ...served, ...wanted };

  const bare = contentOf(convertTo(to, object, conversion));
  const pins = differences(withDefaults(bare, converter, to), wanted);
  const content = pins.reduce((values, path) => withValueAt(values, path, valueAt(wanted, ...path)), bare);
  return { ...filterKeys(served, (key) => RESOURCE_KEYS.has(key)), ...content };
}

function lossesOf(object: Values, conversion: ValuesConversion): ReturnType<typeof findLosses> {
  const { converter, from, to } = conversion;
  const bare = withPreserved(object, undefined);
  const header = filterKeys(bare, (key) => RESOURCE_KEYS.has(key));
  const forward = (content: Values): Values =>
    withPreserved(convertTo(to, { ...header, ...content }, conversion), undefined);
  const back = unlessRefused(() => contentOf(convertTo(from, forward(contentOf(bare)), conversion)));
  return findLosses(contentOf(bare), { converter, route: conversion, forward, back });
}
