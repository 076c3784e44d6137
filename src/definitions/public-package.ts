import type { Converter, Stored } from "../conversion/types.js";
import { valuesFromCaller } from "../values/from-caller.js";
import { clone, type Values } from "../values/value.js";

/** The versions of one application. Its methods are pure, and their results share nothing with their arguments. */
export interface Package {
  /** Converts values by templates, carry-over and defaults alone. Throws if the result is invalid in `to`. */
  convert(values: Values, route: { from: string; to: string }): Values;
  /** What to store when a client of `version` writes `spec`, over `previous` if the application exists. */
  write(spec: Values, version: string, previous?: Stored): Stored;
  /** The spec that a client of `version` sees. */
  read(stored: Stored, version: string): Values;
}

/** What the library shows of a converter. It checks what callers pass in. */
export function publicPackage(converter: Converter): Package {
  return {
    convert: (values, route) => converter.convert(valuesFromCaller(values, "values"), route),
    write(spec, version, previous) {
      const request = {
        spec: valuesFromCaller(spec, "spec"),
        version,
        previous: previous && storedFromCaller(previous),
      };
      const { values, preserved } = converter.write(request).stored;
      return { values: clone(values), ...(preserved && { preserved: clone(preserved) }) };
    },
    read: (stored, version) => converter.read(storedFromCaller(stored), version),
  };
}

/** A release may have no values at all. */
function storedFromCaller({ values, preserved }: Partial<Stored>): Stored {
  return {
    values: valuesFromCaller(values ?? {}, "values"),
    ...(preserved && { preserved: valuesFromCaller(preserved, "preserved") }),
  };
}
