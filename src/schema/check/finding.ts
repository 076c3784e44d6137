import { formatPath, type Path } from "../../values/path.js";
import type { Finding } from "../types.js";

function findingOf(reason: string, label: string): (path: Path, detail: string) => Finding {
  return (path, detail) => ({ path, field: formatPath(path), reason, message: `${label}: ${detail}` });
}

export const invalidKeyword = findingOf("FieldValueInvalid", "Invalid value");
export const requiredKeyword = findingOf("FieldValueRequired", "Required value");
export const forbiddenKeyword = findingOf("FieldValueForbidden", "Forbidden");
export const unsupportedKeyword = findingOf("FieldValueNotSupported", "Unsupported value");
