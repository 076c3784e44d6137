import { storedOf, withStored } from "../../releases/stored.js";
import { unlessRefused } from "../../errors/errors.js";
import { mapAt, valueAt } from "../../values/path.js";
import { filterKeys, type Values } from "../../values/value.js";
import { applyOriginalsPatch, makeOriginalsPatch } from "./patch.js";
import {
  type ConversionRecord,
  digestOfStored,
  isConversion,
  type Originals,
  readRecord,
  withRecord,
} from "./record.js";

/** A release as it was before a migration. */
export interface EarlierForm {
  version: string;
  release: Values;
}

/** The record of how a release's values were converted, with no originals if they have been edited since. */
export function conversionOf(release: Values): ConversionRecord | undefined {
  const { conversion } = readRecord(release);
  const stored = conversion && unlessRefused(() => storedOf(release));
  if (conversion === undefined || stored === undefined) return conversion;
  if (stored.values._version !== conversion.to) return undefined;
  const { originals } = conversion;
  const isEdited = typeof originals !== "string" && originals.digest !== digestOfStored(release);
  return isEdited ? { ...conversion, originals: "edited" } : conversion;
}

/** The way from a converted release back to what it was made from. It includes the way further back, if there is one. */
export function originalsBetween(converted: Values, original: Values): Originals {
  const conversion = conversionOf(original);
  const wanted = { ...migratedParts(original), ...(conversion && { conversion }) };
  return { digest: digestOfStored(converted), patch: makeOriginalsPatch(migratedParts(converted), wanted) };
}

/** What a release held before each of the migrations since its last edit, the latest first. */
export function earlierForms(release: Values): EarlierForm[] {
  const conversion = conversionOf(release);
  if (conversion === undefined || typeof conversion.originals === "string") return [];
  const content = applyOriginalsPatch(migratedParts(release), conversion.originals.patch);
  if (content === undefined) return [];
  const earlier = withContent(release, content);
  return [{ version: conversion.from, release: earlier }, ...earlierForms(earlier)];
}

/** All that a migration changes. A release that has no `spec.values` gets back none. */
function migratedParts(release: Values): Values {
  const values = valueAt(release, "spec", "values");
  const { preserved } = storedOf(release);
  return { ...(values !== undefined && { values }), ...(preserved && { preserved }) };
}

function withContent(release: Values, { values, preserved, conversion }: Values): Values {
  const kept = mapAt(preserved);
  const restored = withStored(release, { values: {}, ...(kept && { preserved: kept }) });
  const spec = filterKeys(mapAt(restored, "spec"), (key) => key !== "values");
  if (values !== undefined) spec.values = values;
  return withRecord({ ...restored, spec }, { conversion: isConversion(conversion) ? conversion : undefined });
}
