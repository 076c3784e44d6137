import { describeUnknownVersion } from "../../conversion/version-tree.js";
import type { PackageVersion } from "../../definitions/application-schema.js";
import type { PackageSource } from "../../definitions/package.js";
import { CozyschemaError } from "../../errors/errors.js";

/** The versions to compare. One that is not named is the other's neighbour; with neither, the latest step is meant. */
export function chooseVersions(
  { versions }: PackageSource,
  names: { from?: string | undefined; to?: string | undefined },
): { from: PackageVersion; to: PackageVersion } {
  const find = (wanted: string): PackageVersion => {
    const version = versions.find(({ name }) => name === wanted);
    if (version) return version;
    throw new CozyschemaError("unknown-version", describeUnknownVersion(wanted, versions));
  };
  const named = names.from === undefined ? undefined : find(names.from);
  const latest = versions.find(({ storage }) => storage) ?? versions.at(-1);
  const to = find(names.to ?? named?.conversion.target ?? latest?.name ?? "");
  const others = versions.filter((version) => version !== to);
  const from =
    named ?? others.findLast((version) => conversionTargetOf(version, versions) === to.name) ?? others.at(-1);
  if (from === undefined) {
    throw new CozyschemaError("invalid-package", `${to.name} is the only version; \`cozyschema bump\` starts another`);
  }
  if (from === to) throw new CozyschemaError("usage", `--from and --to are both ${to.name}; name two versions`);
  return { from, to };
}

export function conversionTargetOf(version: PackageVersion, versions: readonly PackageVersion[]): string | undefined {
  return version.storage ? undefined : (version.conversion.target ?? versions.find(({ storage }) => storage)?.name);
}
