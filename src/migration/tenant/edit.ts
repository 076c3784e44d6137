import { generationOf } from "../../apimachinery/metadata.js";
import { revisionOf } from "../../definitions/history.js";
import { isEarlier } from "../../definitions/version-order.js";
import type { TenantWrite } from "../../releases/rollout-hooks.js";
import { annotationsFit, annotationsOf } from "../../apimachinery/annotations.js";
import { mapAt } from "../../values/path.js";
import { getOwn, isEqual, type Values } from "../../values/value.js";
import { disputedFields } from "../outdated.js";
import { conversionAfterEdits, digestsOfFields } from "../record/fields.js";
import { type ConversionRecord, readRecord, withRecord } from "../record/record.js";
import { countedVersion } from "../state.js";

/**
 * The release after a tenant's write, with a record that is true of it. An edit of the spec deletes the originals. One
 * that comes through a conversion is noted, so that the release can be named if that conversion is mended.
 */
export function withEditRecorded(write: TenantWrite): Values {
  const { definition, before, after } = write;
  const { converter } = definition;
  const record = readRecord(after);
  const to = countedVersion(converter, after);
  const from = before === undefined ? to : countedVersion(converter, before);

  let { upgrade } = record;
  const changesVersion = before !== undefined && from !== to;
  const isConverted = write.version !== to && !isEqual(releaseValues(before), releaseValues(after));
  const fields = changesVersion || isConverted ? digestsOfFields(converter, after, to) : undefined;
  let conversion = conversionAfterEdits(converter, after, fields);
  if (changesVersion && fields) {
    const revision = revisionOf(definition);
    upgrade = { cause: "edit", from, to, revision, generation: generationOf(before) + 1, at: Date.now() };
    conversion = isEarlier(converter, to, from) ? undefined : { revision, from, to, fields, originals: "written" };
  } else if (fields) {
    conversion = withConvertedFields(write, conversion, { to, fields });
  }

  if (upgrade === record.upgrade && isEqual(conversion, record.conversion)) return after;
  const recorded = withRecord(after, { conversion, upgrade });
  return annotationsFit(annotationsOf(recorded)) ? recorded : withRecord(after, {});
}

/** Notes the fields that a write in another version than the stored one has set. */
function withConvertedFields(
  { definition, version, before }: TenantWrite,
  conversion: ConversionRecord | undefined,
  { to, fields }: Pick<ConversionRecord, "to" | "fields">,
): ConversionRecord | undefined {
  // The record goes on naming a faulty revision until someone has looked at the release.
  if (before !== undefined && disputedFields(definition, before).length > 0) return conversion;
  const { converter } = definition;
  const earlier = before === undefined ? {} : digestsOfFields(converter, before, to);
  const changed = Object.entries(fields).filter(([key, digest]) => digest === "" || getOwn(earlier, key) !== digest);
  return {
    revision: revisionOf(definition),
    from: conversion?.from ?? version,
    to,
    fields: { ...conversion?.fields, ...Object.fromEntries(changed) },
    originals: conversion?.originals ?? "written",
  };
}

function releaseValues(release: Values | undefined): Values {
  return mapAt(release, "spec", "values") ?? {};
}
