import type { FieldError } from "../../src/errors/errors.js";

/** kube-apiserver gives these causes no field. We name one. */
const PLACELESS = /^Invalid value: (null: some validation rules|"": ".*" must (not )?validate)/;

/** Why a rule could not be evaluated is told in the words of whichever Go library failed. */
const LIBRARY_ERROR = /(?<=^Invalid value: "\w*":).*(?= evaluating rule: )/;

/** Causes as sorted lines, so that ours can be compared with kube-apiserver's. */
export function comparable(errors: readonly FieldError[]) {
  const lines = errors.map(({ field, reason, message }) => {
    return `${PLACELESS.test(message) ? "<nil>" : field} ${reason}: ${message.replace(LIBRARY_ERROR, "")}`;
  });
  return [...new Set(lines)].sort();
}

/** Causes in short, such as `spec.size TooLong`. */
export function brief(errors: readonly FieldError[]) {
  return comparable(errors).map((line) => line.replace(/ FieldValue(\w+): .*/s, " $1"));
}
