import { existsSync } from "node:fs";
import { join } from "node:path";
import { withoutReservedKeys } from "../../../conversion/fields.js";
import { pathsOfLoss } from "../../../conversion/losses.js";
import type { OpenPackage } from "../../../definitions/package.js";
import { isEqual, type Values } from "../../../values/value.js";
import { GUARD_FILE } from "../../build/guard.js";
import type { Sample } from "../round-trip/trip-sample.js";
import { readSamples, storageForm, withoutStamp } from "../samples.js";
import type { OldPackage } from "./old-package.js";

/** One release, as the old chart gets it and as the new one does after migration. */
export interface ReleaseValues {
  oldValues: Values;
  newValues: Values;
  /** Whether the migration leaves out a value by a declared loss, so that the manifests may rightly differ. */
  hasDeclaredLoss: boolean;
}

export type NamedSample = Pick<Sample, "file" | "version" | "values"> & { label: string };

/** The samples that could have been stored at the old revision: its own, and today's that it accepts. */
export async function samplesOfBoth(
  old: OldPackage,
  { pkg, samples }: { pkg: OpenPackage; samples: readonly Sample[] },
): Promise<NamedSample[]> {
  const oldSamples = (await readSamples(old.dir, old.converter)).samples.map((sample) => ({
    ...sample,
    file: join(pkg.dir, sample.file.slice(old.dir.length)),
    label: `this sample as it was at ${old.ref}`,
  }));
  const all = [...samples.map((sample) => ({ ...sample, label: "this sample" })), ...oldSamples];
  return all.filter(({ version, values }, index) => {
    const schema = old.converter.versions.find(({ name }) => name === version)?.compiled;
    const spec = withoutReservedKeys(values);
    const wasValid = schema?.admit(spec).errors.length === 0 && schema.unknownFields(spec).length === 0;
    return wasValid && all.findIndex((other) => other.version === version && isEqual(other.values, values)) === index;
  });
}

/** Stores values as the old revision would have, and migrates them as the controller will. Throws where that would. */
export function releaseOf(
  sample: Pick<Sample, "version" | "values">,
  old: OldPackage,
  pkg: OpenPackage,
): ReleaseValues {
  const { converter } = pkg;
  const from = old.converter.storageVersion;
  const to = converter.storageVersion;
  const values = sample.version === from ? { ...sample.values, _version: from } : storageForm(old.converter, sample);
  // Nothing stamps the values of a standalone chart, and a chart with no guard may refuse keys that it does not know.
  const isStandalone = pkg.mode === "standalone";
  const wasStamped = !isStandalone && existsSync(join(old.dir, GUARD_FILE));
  const oldValues = wasStamped ? values : withoutStamp(values);
  const staysAsItIs = from === to && (wasStamped || isStandalone || converter.legacyDefault === to);
  if (staysAsItIs) return { oldValues, newValues: oldValues, hasDeclaredLoss: false };

  const { stored, setAside } = converter.migrate({ values }, to);
  const { losses } = converter.version(from);
  return {
    oldValues,
    newValues: isStandalone ? withoutStamp(stored.values) : stored.values,
    hasDeclaredLoss: setAside.length > 0 && losses.some((loss) => pathsOfLoss(loss, values).length > 0),
  };
}
