import { dirname, join, resolve } from "node:path";
import type { OpenPackage } from "../../../definitions/package.js";
import { readTextFile } from "../../../definitions/text-file.js";
import { unlessRefused } from "../../../errors/errors.js";
import { nestedAt, parsePattern } from "../../../values/path-pattern.js";
import { listAt, mapAt, type Path } from "../../../values/path.js";
import { clone, type Value, type Values } from "../../../values/value.js";
import { locatePath, mergeValues, nodeToValue, parseValues, parseYamlNodes } from "../../../values/yaml/index.js";
import type { Guard } from "../../build/guard.js";
import { listFolder } from "../../files/list-folder.js";
import { show } from "../../show.js";
import type { CheckFinding } from "../finding.js";
import { findFieldOfOtherVersion } from "./old-shape.js";

/**
 * Finds the helm-unittest suites that the guard would stop, and those that it does not see and that set values of
 * another version. Only the templates that a suite lists are rendered, or all if it lists none; see
 * https://github.com/helm-unittest/helm-unittest/blob/main/DOCUMENT.md.
 */
export async function checkUnitTests(pkg: OpenPackage, guard: Guard | undefined): Promise<CheckFinding[]> {
  const folder = join(pkg.dir, "tests");
  const findings: CheckFinding[] = [];
  for (const name of (await listFolder(folder)).filter((path) => /_test\.ya?ml$/.test(path))) {
    const file = join(folder, name);
    const source = { file, text: (await readTextFile(file))?.text ?? "" };
    // A file that is no YAML is for helm-unittest to explain.
    for (const node of unlessRefused(() => parseYamlNodes(source.text, file)) ?? []) {
      const suite = unlessRefused(() => nodeToValue(node, source));
      const fault = await findFault({ suite, file }, pkg, guard);
      if (fault === undefined) continue;
      const { path, ...finding } = fault;
      findings.push({ ...finding, rule: "unit-test", location: locatePath(node, path, source) });
    }
  }
  return findings;
}

/** The first test of a suite that is at fault, if any is. */
async function findFault(
  { suite, file }: { suite: Value | undefined; file: string },
  { converter }: OpenPackage,
  guard: Guard | undefined,
): Promise<(Pick<CheckFinding, "severity" | "message"> & { path: Path }) | undefined> {
  // A standalone chart takes values that have no _version.
  const { version, acceptsUnset } = guard ?? { version: converter.storageVersion, acceptsUnset: true };
  const templates = listAt(suite, "templates");
  // A wildcard of helm-unittest reaches into folders, and so to the guard, unless a part of a name goes with it.
  const rendersGuard =
    templates.length === 0 || templates.some((name) => typeof name === "string" && MATCHES_GUARD.test(name));
  for (const [index, test] of listAt(suite, "tests").entries()) {
    const values = await valuesOfTest([suite, test], dirname(file));
    const path = ["tests", index];
    const stamp = values._version ?? undefined;
    const passes = stamp === undefined ? acceptsUnset : stamp === version;
    const expectsFailure = listAt(test, "asserts").some((assertion) => mapAt(assertion, "failedTemplate"));
    // A test that gives another version and expects a failure is a test of the guard.
    if (stamp !== undefined && !passes && expectsFailure) continue;
    if (guard && rendersGuard && !passes) {
      const has = stamp === undefined ? "no _version" : `_version ${show(stamp)}`;
      const message = `this test has ${has}, so the guard would stop it; write the suite's values as ${version} and add _version: ${version} to its set`;
      return { severity: "error", path, message };
    }
    const old = findFieldOfOtherVersion(values, converter);
    if (old !== undefined) {
      const message = `this test sets ${old.field} as ${old.version} does, but the chart reads ${version} values`;
      return { severity: "warning", path, message };
    }
  }
  return undefined;
}

const MATCHES_GUARD = /^(templates\/)?\*[*/]*(\.yaml)?$|cozystack-version\.yaml$/;

/** The files of a suite and of its test, and then what each of them sets. */
async function valuesOfTest(levels: readonly (Value | undefined)[], folder: string): Promise<Values> {
  const values: Values = {};
  for (const name of levels.flatMap((level) => listAt(level, "values"))) {
    const text = typeof name === "string" ? (await readTextFile(resolve(folder, name)))?.text : undefined;
    mergeValues(values, unlessRefused(() => parseValues(text ?? "")) ?? {});
  }
  for (const [key, value] of levels.flatMap((level) => Object.entries(mapAt(level, "set") ?? {}))) {
    mergeValues(values, mapAt(nestedAt(parsePattern(key) ?? [key], clone(value))) ?? {});
  }
  return values;
}
