import type { PackageSource } from "../../definitions/package.js";
import { CozyschemaError } from "../../values/errors.js";
import { didYouMean } from "../../values/suggest.js";

type PackageVersion = PackageSource["versions"][number];

/** The versions to compare. One that is not named is the other's neighbour; with neither, the latest step is meant. */
export function chooseVersions(
  { versions }: PackageSource,
  names: { from?: string | undefined; to?: string | undefined },
): { from: PackageVersion; to: PackageVersion } {
  const all = versions.map(({ name }) => name);
  const find = (wanted: string): PackageVersion => {
    const version = versions.find(({ name }) => name === wanted);
    if (version) return version;
    const detail = `there is no version ${JSON.stringify(wanted)}, only ${all.join(", ")}${didYouMean(wanted, all)}`;
    throw new CozyschemaError("unknown-version", detail);
  };
  const named = names.from === undefined ? undefined : find(names.from);
  const to = find(
    names.to ?? named?.conversion.target ?? versions.find(({ storage }) => storage)?.name ?? all.at(-1) ?? "",
  );
  const others = versions.filter((version) => version !== to);
  const from = named ?? others.findLast((version) => targetOf(version, versions) === to.name) ?? others.at(-1);
  if (from === undefined) {
    throw new CozyschemaError("invalid-package", `${to.name} is the only version; \`cozyschema bump\` starts another`);
  }
  if (from === to) throw new CozyschemaError("usage", `--from and --to are both ${to.name}; name two versions`);
  return { from, to };
}

export function targetOf(version: PackageVersion, versions: readonly PackageVersion[]): string | undefined {
  return version.storage ? undefined : (version.conversion.target ?? versions.find(({ storage }) => storage)?.name);
}
