// The messages between the main thread and a worker.
import { randomUUID } from "node:crypto";
import { createConverter } from "../../conversion/converter.js";
import type { Converter } from "../../conversion/types.js";
import { FieldReader, type Locate } from "../../definitions/field-reader.js";
import { readVersionSource, versionFields } from "../../definitions/version-source.js";
import { stringifyJson, parseDeepJson } from "../../values/json.js";
import { formatPath } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import type { WorkScope } from "../types.js";

export interface Task {
  job: string;
  input: unknown;
  group: string;
  method: string;
  definition: Omit<WorkScope["definition"], "converter">;
  converter: PackedConverter;
  version: string;
  namespace: string | undefined;
}

export interface TaskResult {
  outcome: { output: unknown } | { status: Values; loggable: string };
  warnings: string[];
  /** What the job would have logged as errors. */
  errors: { fields: object; message: string }[];
}

/** What a worker needs to compile a converter of its own. The versions are JSON, which is quick to copy. */
export interface PackedConverter {
  id: string;
  versions: { fields: string; legacyDefault: boolean }[];
  storageVersion: string;
}

const packed = new WeakMap<Converter, PackedConverter>();

export function packConverter(converter: Converter): PackedConverter {
  const known = packed.get(converter);
  if (known !== undefined) return known;
  const versions = converter.versions.map((version) => {
    // After a rollback, the root of the version tree is not the version that is stored.
    const isRoot = version.target === undefined;
    const fields = stringifyJson({ ...versionFields(version), storage: isRoot });
    return { fields, legacyDefault: version.legacyDefault };
  });
  const result = { id: randomUUID(), versions, storageVersion: converter.storageVersion };
  packed.set(converter, result);
  return result;
}

export function unpackConverter({ versions, storageVersion }: PackedConverter, definitionName: string): Converter {
  const sources = versions.map(({ fields, legacyDefault }, index) => {
    const locate: Locate = (path, within) => {
      const field = formatPath(["spec", "application", "versions", index, ...path]);
      return { file: `ApplicationDefinition/${definitionName} ${field}`, ...within };
    };
    return readVersionSource(new FieldReader(parseDeepJson(fields), locate), "name", legacyDefault);
  });
  return createConverter(sources, { storageVersion });
}
