import { normalize } from "../../conversion/step.js";
import type { Converter } from "../../conversion/types.js";
import { isEqual, type Values } from "../../values/value.js";
import { invalidFields, unknownFields } from "../value-faults.js";
import { findLosses, type Route } from "./losses.js";
import type { Report } from "./report.js";
import { sparsify } from "./sparse.js";

export interface Conversion extends Route {
  converter: Converter;
  /** The result replaces the original, so it stays sparse, and no field may be dropped. */
  inPlace: boolean;
}

/** Converts values that have no `_*` keys. Gives nothing when it reports an error. */
export function convertSpec(spec: Values, conversion: Conversion, report: Report): Values | undefined {
  const { converter, inPlace } = conversion;
  const [from, to] = [converter.version(conversion.from), converter.version(conversion.to)];
  if (report.addFaults("error", unknownFields(spec, from, converter))) return undefined;

  const source = normalize(from, spec);
  if (report.addFaults("error", invalidFields(from.compiled.validate(source), spec, from))) return undefined;

  const result = converter.project(source, conversion);
  if (report.addFaults("error", invalidFields(to.compiled.validate(result), spec, to))) return undefined;

  for (const { path, detail, isDropped } of findLosses(converter, source, result, conversion)) {
    if (inPlace && isDropped)
      report.add("error", path, `${detail}; set what ${to.name} can express, or leave out --in-place`);
    else report.add("warning", path, detail);
  }
  if (!inPlace) return result;
  if (from === to) return spec;
  const sparse = sparsify(converter, spec, result, conversion);
  return isEqual(normalize(to, sparse), result) ? sparse : result;
}
