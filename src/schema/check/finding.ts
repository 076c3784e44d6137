import { formatPath, type Path } from "../../values/path.js";
import type { Finding } from "../types.js";

function findingOf(reason: string, label: string): (path: Path, detail: string) => Finding {
  return (path, detail) => ({ path, field: formatPath(path), reason, message: `${label}: ${detail}` });
}

export const invalid = findingOf("FieldValueInvalid", "Invalid value");
export const required = findingOf("FieldValueRequired", "Required value");
export const forbidden = findingOf("FieldValueForbidden", "Forbidden");
export const unsupported = findingOf("FieldValueNotSupported", "Unsupported value");
