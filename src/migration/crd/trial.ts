import type { ObjectConverter } from "../../conversion/object-converter.js";
import type { Version } from "../../conversion/types.js";
import type { OpenPackage } from "../../definitions/package.js";
import { contentWithMetadataOf, convertObject } from "../../releases/custom-object.js";
import { differences } from "../../values/differences.js";
import { CozyschemaError, redactedMessage } from "../../errors/errors.js";
import { joinApiVersion, splitApiVersion } from "../../apimachinery/names.js";
import { formatPath, mapAt, stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";

export interface Problem {
  severity: "error" | "warning";
  /** The version that the object was converted to. */
  to: string;
  /** A phrase to follow "3 objects". It holds no value, and no index, so that objects with one problem share it. */
  message: string;
}

/** What goes wrong when the webhook converts an object to each version in use, and back. */
export function tryObject(
  object: Values,
  { pkg, converter }: { pkg: OpenPackage; converter: ObjectConverter },
): Problem[] {
  const { group, version } = splitApiVersion(stringAt(object, "apiVersion") ?? "");
  const from = pkg.converter.version(version);
  const targets = pkg.converter.versions.filter((each) => each !== from && (each.served || each.storage));
  return targets.flatMap((to) => {
    const problem = (severity: Problem["severity"], message: string): Problem => ({ severity, to: to.name, message });
    try {
      const converted = convertObject(converter, object, joinApiVersion({ group, version: to.name }));
      const back = convertObject(converter, converted, joinApiVersion({ group, version }));
      const changed = differences(servedContent(object, from), servedContent(back, from)).map(formatPath);
      const invalid = errorsOf(converted, to);
      // An older version often cannot express a newer value, but the storage version should take what is valid today.
      const isBlocking = to.storage && invalid.length > 0 && errorsOf(object, from).length === 0;
      return [
        ...distinctWithoutIndexes(changed).map((field) =>
          problem("error", `would come back from ${to.name} with another ${field}`),
        ),
        ...distinctWithoutIndexes(invalid).map((error) =>
          problem(isBlocking ? "error" : "warning", `would be invalid in ${to.name}: ${error}`),
        ),
      ];
    } catch (error) {
      if (!(error instanceof CozyschemaError)) throw error;
      return [problem("error", `would fail to convert to ${to.name} and back: ${redactedMessage(error)}`)];
    }
  });
}

/** The content of an object as kube-apiserver would prune and default it. */
function servedContent(object: Values, version: Version): Values {
  return mapAt(version.compiled.normalize(contentWithMetadataOf(object))) ?? {};
}

/** The schema's rules may read the object's name, so they get its metadata too. */
function errorsOf(object: Values, version: Version): string[] {
  const { apiVersion = null, kind = null, metadata = {} } = object;
  const errors = version.compiled.validate({ ...servedContent(object, version), apiVersion, kind, metadata });
  return errors.map(({ field, reason }) => `${field || "the object"} (${reason})`);
}

function distinctWithoutIndexes(texts: string[]): string[] {
  return [...new Set(texts.map((text) => text.replace(/\[\d+\]/g, "[]")))];
}
