import { generationOf } from "../apimachinery/metadata.js";
import type { Converter } from "../conversion/types.js";
import { converterOfRevision, revisionOf } from "../definitions/history.js";
import type { Definition } from "../definitions/types.js";
import { isEarlier } from "../definitions/version-order.js";
import { storedOf, withStored } from "../releases/stored.js";
import { annotationsFit, annotationsOf } from "../apimachinery/annotations.js";
import { unlessRefused } from "../errors/errors.js";
import { valueAt } from "../values/path.js";
import { isEqual, type Values } from "../values/value.js";
import { disputedFields } from "./outdated.js";
import { conversionAfterEdits, digestsOfFields, originOf } from "./record/fields.js";
import { conversionOf, type EarlierForm, earlierForms, originalsBetween } from "./record/originals.js";
import { type ConversionRecord, type UpgradeRecord, withRecord } from "./record/record.js";
import { wasFailing } from "./verdict.js";

/** Room among a release's annotations that the originals leave for others, such as Flux's and the tenant's. */
const SPARE_ANNOTATION = { spare: " ".repeat(4096) };

/** One write that puts a release in a version. */
export interface Move {
  from: string;
  to: string;
  isBack: boolean;
  /** The release with the values that it is to have. */
  result: Values;
  /** What those were converted from, if they were converted forward. */
  source?: EarlierForm;
  /** Fields that the release uses and `to` cannot express. */
  setAside: string[];
  /** Why it must not be written before the operator has checked the release's `valuesFrom`. */
  waitsFor?: string | undefined;
}

/** Throws if the release cannot be stored in `to`. */
export function planMove(definition: Definition, release: Values, route: { from: string; to: string }): Move {
  const { from, to } = route;
  const { converter } = definition;
  if (!isEarlier(converter, to, from)) {
    return { ...route, isBack: false, ...goForward(definition, { version: from, release }, to) };
  }
  // Originals say nothing of a `valuesFrom`, which the operator may have put into the later version's shape.
  const stored = storedOf(release);
  const waitsFor = stored.valuesFrom && converter.migrate(stored, to, { validate: false }).waitsFor;
  return { ...route, isBack: true, ...goBack(definition, release, to), waitsFor };
}

/** Converts a release's originals again, to the version that it is in. */
export function planRedo(definition: Definition, originals: EarlierForm, version: string): Move {
  return { from: version, to: version, isBack: false, ...goForward(definition, originals, version) };
}

type MoveOutcome = Pick<Move, "result" | "source" | "setAside" | "waitsFor">;

function goForward({ converter }: Definition, source: EarlierForm, to: string): MoveOutcome {
  return { ...convertRelease(converter, source.release, to), source };
}

/**
 * Originals are better than any conversion: they are exact, need not be valid, and owe nothing to a faulty template. So
 * a release that goes back from v3 to v2 gets the first of these that it can:
 * - its v2 originals;
 * - its v1 originals, converted forward;
 * - its oldest values that are later than v2, converted back.
 */
function goBack(definition: Definition, release: Values, to: string): MoveOutcome {
  const { converter } = definition;
  const forms = earlierForms(release).filter((form) => {
    return unlessRefused(() => converter.storedVersion(storedOf(form.release))) === form.version;
  });
  const reached = forms.find(({ version }) => !isEarlier(converter, to, version));
  if (reached?.version === to) return { result: reached.release, setAside: [] };
  const fromEarlier = reached && unlessRefused(() => goForward(definition, reached, to));
  if (fromEarlier) return fromEarlier;

  const nearest = forms.findLast(({ version }) => isEarlier(converter, to, version))?.release ?? release;
  const recorded = converterToUndo(definition, nearest);
  const undone = recorded && unlessRefused(() => convertRelease(recorded, nearest, to));
  const { result, setAside } = undone ?? convertRelease(converter, nearest, to);
  return { result: withRecord(result, {}), setAside };
}

/**
 * The faulty conversion that an edited release came through, if going back through the same undoes the fault. A
 * template that swapped `admins` and `readers` swaps them back, where the mended one would carry the swap into the old
 * version. That holds only while nobody has touched those fields, since they may have been put right by hand.
 */
function converterToUndo(definition: Definition, release: Values): Converter | undefined {
  const conversion = conversionAfterEdits(definition.converter, release);
  const disputed = disputedFields(definition, release);
  if (conversion === undefined || disputed.length === 0) return undefined;
  const isUntouched = disputed.every((field) => originOf(field, conversion, release) === "converted");
  return isUntouched ? converterOfRevision(definition, conversion.revision) : undefined;
}

function convertRelease(converter: Converter, release: Values, to: string): MoveOutcome {
  const { stored, setAside, waitsFor } = converter.migrate(storedOf(release), to);
  return { result: withStored(release, stored), setAside, waitsFor };
}

/**
 * The release to write: the move's result, with the record of it. If the annotations would be too large, the originals
 * are left out, and after them the whole record.
 */
export function applyMove(definition: Definition, release: Values, move: Move): Values {
  const { from, to, result } = move;
  const changesSpec = !isEqual(valueAt(result, "spec"), valueAt(release, "spec"));
  const upgrade: UpgradeRecord = {
    cause: move.isBack ? "back" : "forward",
    from,
    to,
    revision: revisionOf(definition),
    generation: generationOf(release) + Number(changesSpec),
    at: Date.now(),
    ...(wasFailing(release) && { isExcused: true }),
  };
  const conversion = conversionRecordOf(definition, move);

  const whole = withRecord(result, { conversion, upgrade });
  if (annotationsFit({ ...annotationsOf(whole), ...SPARE_ANNOTATION })) return whole;
  const withoutOriginals = withRecord(result, {
    conversion: conversion && { ...conversion, originals: "too-large" },
    upgrade,
  });
  return annotationsFit(annotationsOf(withoutOriginals)) ? withoutOriginals : withRecord(result, {});
}

/** Only a conversion forward gets a new record. After a move back, or a stamp alone, the result has the right one. */
function conversionRecordOf(definition: Definition, { to, result, source }: Move): ConversionRecord | undefined {
  if (source === undefined || source.version === to) return conversionOf(result);
  return {
    revision: revisionOf(definition),
    from: source.version,
    to,
    fields: digestsOfFields(definition.converter, result, to),
    originals: originalsBetween(result, source.release),
  };
}
