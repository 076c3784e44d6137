import type { OpenPackage } from "../../definitions/package.js";
import { RESOURCE_KEYS } from "../../schema/object-meta.js";
import type { SchemaNode } from "../../schema/types.js";
import { listAt, type Path, stringAt } from "../../values/path.js";
import { shapeOfKey } from "../../values/shape.js";
import type { Value, Values } from "../../values/value.js";
import type { CheckFinding } from "../check/finding.js";

/** A place in a CRD's version that names a field by its JSONPath. */
interface FieldReference {
  /** From the version. */
  path: Path;
  jsonPath: string;
  label: string;
  effect: string;
}

const SCALE_EFFECTS = {
  specReplicasPath: "scaling will change nothing",
  statusReplicasPath: "autoscalers will see no replicas",
  labelSelectorPath: "autoscalers will find no pods",
};

/**
 * One step of a JSONPath: `.key`, in which a backslash escapes, `['key']`, or any other bracket, which picks items.
 * https://kubernetes.io/docs/reference/kubectl/jsonpath/
 */
const STEP = /\.((?:\\.|[^.[\\\s*])+)|\['((?:\\.|[^'\\])*)'\]|\[(?:\?\(.*?\)|[^\]']*)\]/gy;

/** The scale paths, printer columns and selectable fields of a built CRD that name a field which their version lacks. */
export function findMissingFields(pkg: OpenPackage, crd: Values): CheckFinding[] {
  const findings: CheckFinding[] = [];
  for (const version of pkg.versions) {
    const built = listAt(crd, "spec", "versions").find((each) => stringAt(each, "name") === version.name);
    for (const { path, jsonPath, label, effect } of referencesIn(built)) {
      const holders = pkg.converter.versions.filter(({ compiled }) => mayHave(compiled.root, jsonPath));
      if (holders.some(({ name }) => name === version.name)) continue;
      // Real CRDs have columns that never showed anything, and that must not keep them from being adopted.
      const isHarmless = path[0] === "additionalPrinterColumns" && holders.length === 0;
      const isInPackage = Object.hasOwn(version.crdFields, String(path[0]));
      findings.push({
        severity: isHarmless ? "warning" : "error",
        rule: "crd",
        location: isInPackage ? version.locate(path) : { file: pkg.crdFile },
        message: `${label} names ${jsonPath}, which ${version.name} lacks, so ${effect}`,
      });
    }
  }
  return findings;
}

function referencesIn(version: Value | undefined): FieldReference[] {
  const references: FieldReference[] = [];
  const add = (path: Path, label: string, effect: string): void => {
    const jsonPath = stringAt(version, ...path);
    if (jsonPath) references.push({ path, jsonPath, label, effect });
  };
  for (const [key, effect] of Object.entries(SCALE_EFFECTS)) add(["subresources", "scale", key], key, effect);
  for (const [index, column] of listAt(version, "additionalPrinterColumns").entries()) {
    const label = `the column ${stringAt(column, "name") ?? index}`;
    add(["additionalPrinterColumns", index, "jsonPath"], label, "the column will be empty");
  }
  for (const index of listAt(version, "selectableFields").keys()) {
    add(["selectableFields", index, "jsonPath"], "a selectable field", "kube-apiserver will refuse the CRD");
  }
  return references;
}

/** False only if the schema rules the path out. What follows a wildcard or `..` is not judged. */
function mayHave(root: SchemaNode, jsonPath: string): boolean {
  let node = root;
  for (const [, dotted, quoted] of jsonPath.replaceAll(".[", "[").matchAll(STEP)) {
    const key = (dotted ?? quoted)?.replace(/\\(.)/g, "$1");
    if (key !== undefined && RESOURCE_KEYS.has(key) && (node === root || node.isEmbeddedResource)) return true;
    const child = key === undefined ? node.items : shapeOfKey(node, key);
    if (child === undefined) return node.keepsUnknown || (key === undefined && node.type === "object");
    node = child;
  }
  return true;
}
