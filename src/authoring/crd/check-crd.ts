import { existsSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { compilePackage, type OpenPackage, readPackage } from "../../definitions/package.js";
import type { Values } from "../../values/value.js";
import { checkOutPackage } from "../check/against/checkout.js";
import type { OldPackage } from "../check/against/old-package.js";
import { runCheck, type CheckFinding } from "../check/finding.js";
import { breakingCrdChanges } from "./compare-crds.js";
import { readCrd } from "./crd-file.js";
import { withVersions } from "./crd-files.js";
import { findMissingFields } from "./missing-fields.js";

/** Checks what a plain CRD has besides its schemas, and with `old` how that has changed. A chart has no findings. */
export function checkCrd(
  pkg: OpenPackage,
  { old, scratch }: { old: OldPackage | undefined; scratch: string },
): Promise<CheckFinding[]> {
  return runCheck("package", pkg.dir, async () => {
    const present = await readCrd(pkg);
    if (present === undefined) return [];
    const crd = withVersions(pkg, present);
    const findings = findMissingFields(pkg, crd);
    const before = old && (await readOldCrd(pkg, old, scratch));
    for (const change of before ? breakingCrdChanges(before, crd) : []) {
      const message = `${change}, which breaks the clients of the CRD as it was at ${old?.ref}`;
      findings.push({ severity: "error", rule: "breaking", location: { file: pkg.crdFile }, message });
    }
    return findings;
  });
}

/** The CRD's file is often outside the package's folder, so it is checked out by itself. */
async function readOldCrd(pkg: OpenPackage, old: OldPackage, scratch: string): Promise<Values | undefined> {
  const source = existsSync(join(old.dir, "api")) ? await readPackage(old.dir) : undefined;
  if (source?.crdFile === undefined) return undefined;
  const only = relative(old.dir, source.crdFile).replaceAll(sep, "/");
  const dir = await checkOutPackage(pkg.dir, old.ref, await mkdtemp(join(scratch, "crd-")), only);
  const crd = dir === undefined ? undefined : await readCrd({ ...source, crdFile: join(dir, only) });
  return crd && withVersions(compilePackage(source), crd);
}
