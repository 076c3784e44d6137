import type { Version } from "../../../conversion/types.js";
import { unlessRefused } from "../../../errors/errors.js";
import { isWithin } from "../../../values/path-pattern.js";
import { formatPath, type Path } from "../../../values/path.js";
import type { Values } from "../../../values/value.js";
import { describeInvalidFields, describeUnknownFields, type ValueProblem } from "../../value-faults.js";
import type { DocumentReport } from "../report.js";
import { findLosses, type RoundTrip } from "./losses.js";
import { type KnownValues, type Migrated, ownFieldsOf, type ValuesConversion } from "./migrate-values.js";
import { staleReferences } from "./stale-references.js";
import { signsAgainst } from "./version-signs.js";

export interface Leniency {
  /**
   * The values are those of a HelmRelease that the controller would migrate. It takes unknown keys along, and keeps
   * what the target cannot express in an annotation.
   */
  isStored?: boolean;
  /** Other files may set what these values leave out. */
  mayBePartial?: boolean;
}

/** Reports the keys and shapes that are not those of the version which the values are said to be in. */
export function validateFields(
  values: Values,
  conversion: ValuesConversion,
  report: DocumentReport,
  leniency: Leniency,
): boolean {
  const { converter, from } = conversion;
  const fields = ownFieldsOf(values, conversion);
  const faults = [...describeUnknownFields(fields, converter.version(from), converter)];
  for (const { path, owner } of signsAgainst(fields, converter, from)) {
    if (faults.some((fault) => isWithin(path, fault.path))) continue;
    faults.push({ path, detail: `${formatPath(path)} is written as in ${owner}, but these values are ${from}` });
  }
  report.addFaults("warning", staleReferences(values, conversion));
  return !report.addFaults(leniency.isStored ? "warning" : "error", faults) || leniency.isStored === true;
}

/** Reports what is invalid before or after a conversion, and what it loses. Says whether the result can be used. */
export function validateResult(
  migrated: Migrated,
  conversion: ValuesConversion,
  report: DocumentReport,
  leniency: Leniency,
): boolean {
  const { converter, isSparse } = conversion;
  const from = converter.version(conversion.from);
  const to = converter.version(conversion.to);
  const { source, result } = migrated.known;
  const before = readAs(from, source.values, conversion);
  const after = readAs(to, result.values, conversion);
  const ownFaults = faultsIn(from, { ...source, values: before }, leniency.mayBePartial === true);
  // A field that is missing only afterwards is one that the conversion should have set.
  const wasComplete = faultsIn(from, { ...source, values: before }, false).length === ownFaults.length;
  const newFaults = faultsIn(to, { ...result, values: after }, !wasComplete);

  const takesInvalidSource = leniency.isStored && newFaults.length === 0 && migrated.setAside.length === 0;
  if (!takesInvalidSource && report.addFaults("error", ownFaults)) return false;
  if (report.addFaults("error", newFaults)) return false;

  if (leniency.isStored) {
    const fields = migrated.setAside.join(", ");
    if (fields !== "") {
      report.add("warning", [], `${to.name} cannot express ${fields}: kept in an annotation, without effect`);
    }
    return true;
  }
  const losses = findLosses(before, { converter, route: conversion, ...projections(before, conversion) });
  for (const { path, detail, isDropped } of losses) {
    const advice = `set what ${to.name} can express, or leave out --in-place`;
    if (isSparse && isDropped) report.add("error", path, `${detail}; ${advice}`);
    else report.add("warning", path, detail);
  }
  return !(isSparse && losses.some(({ isDropped }) => isDropped));
}

function projections(source: Values, { converter, from, to }: ValuesConversion): RoundTrip {
  const forward = (values: Values): Values => converter.project(values, { from, to });
  return { forward, back: unlessRefused(() => converter.project(forward(source), { from: to, to: from })) };
}

/** The values with their defaults, as the chart or an API client has them. */
function readAs(version: Version, values: Values, { converter, isSparse }: ValuesConversion): Values {
  if (isSparse) return converter.read({ values: { ...values, _version: version.name } }, version.name);
  return converter.project(values, { from: version.name, to: version.name });
}

export function faultsIn(
  version: Version,
  { values, placeholders }: KnownValues,
  mayBePartial: boolean,
): ValueProblem[] {
  const errors = version.compiled
    .validate(values)
    .filter(({ reason }) => !(mayBePartial && reason === "FieldValueRequired"));
  // A rule on an object may read a stand-in inside it.
  const isAboutStandIn = (path: Path): boolean => placeholders.some((placeholder) => isWithin(placeholder, path));
  return [...describeInvalidFields(errors, values, version)].filter(({ path }) => !isAboutStandIn(path));
}
