import type { SchemaNode } from "../schema/types.js";
import { CozyschemaError } from "../errors/errors.js";
import { formatPath, listAt, type Path, valueAt } from "../values/path.js";
import { formatPattern, patternOf } from "../values/path-pattern.js";
import { shapeOfKey } from "../values/shape.js";
import { isEqual, isMap, type Value, type Values } from "../values/value.js";
import { hasType, isReservedKey, lacksKey, withoutReservedKeys } from "./fields.js";
import type { Version } from "./types.js";
import type { VersionTree } from "./version-tree.js";

/** The version of a release that has no stamp. */
export function legacyVersion({ versions }: VersionTree): Version | undefined {
  return versions.length === 1 ? versions[0] : versions.find((version) => version.legacyDefault);
}

/** The version that stored values are in. Throws `blocked`, saying what to do, when that is not one of ours. */
export function stampedVersion(tree: VersionTree, values: Values): Version {
  const stamp = values._version ?? undefined;
  const names = (): string => tree.versions.map(({ name }) => name).join(", ");
  if (stamp !== undefined) {
    const version = typeof stamp === "string" ? tree.find(stamp) : undefined;
    const found = typeof stamp === "string" ? JSON.stringify(stamp.slice(0, 63)) : "not a string";
    const advice = `restore that version, or rewrite the values as one of ${names()} and set _version to it`;
    return version ?? refuseAsBlocked(`its _version is ${found}, from which there is no conversion; ${advice}`);
  }

  const legacy = legacyVersion(tree);
  if (legacy === undefined)
    refuseAsBlocked(`it has no _version and no version is legacyDefault; set _version to one of ${names()}`);
  for (const later of tree.ancestry(legacy).slice(1)) {
    const path = findLaterShape(withoutReservedKeys(values), legacy.compiled.root, later.compiled.root);
    if (path === undefined) continue;
    const finding = `it has no _version, which means ${legacy.name}, but ${formatPath(path)} belongs to ${later.name}`;
    refuseAsBlocked(`${finding}; set _version to the version that the values are in`);
  }
  return legacy;
}

/**
 * Refuses values in which a map or a list with entries has another shape than their version gives it, as when a parent
 * chart has put the old maps back under a new stamp. Pruning would show them as empty, and the next write would store that.
 */
export function assertShapeOfStamp(values: Values, version: Version): void {
  const path = findOtherShape(values, version.compiled.root);
  if (path === undefined) return;
  const found = Array.isArray(valueAt(values, ...path)) ? "list" : "map";
  const field = formatPattern(patternOf(version.compiled.root, path));
  refuseAsBlocked(
    `${field} is a ${found}, which it cannot be in ${version.name}; give the release values in the shape of ${version.name}`,
  );
}

function findOtherShape(value: Value | undefined, node: SchemaNode | undefined): Path | undefined {
  if (typeof value !== "object" || value === null || node?.type === undefined) return undefined;
  const isList = Array.isArray(value);
  if (node.type !== (isList ? "array" : "object")) {
    return node.takesAnyType || Object.keys(value).length === 0 ? undefined : [];
  }
  for (const step of isList ? value.keys() : Object.keys(value)) {
    const child = typeof step === "number" ? node.items : shapeOfKey(node, step);
    const path = findOtherShape(valueAt(value, step), child);
    if (path) return [step, ...path];
  }
  return undefined;
}

/** New values with their stamp, and with the platform's other keys from the old ones. */
export function stamp(values: Values, version: Version, old: Values = {}): Values {
  const reserved = Object.entries(old).filter(([key]) => isReservedKey(key));
  return { ...values, ...Object.fromEntries(reserved), _version: version.name };
}

export function refuseAsBlocked(reason: string): never {
  throw new CozyschemaError("blocked", `the release is blocked: ${reason}`);
}

/** Finds a sign that values were converted already and then lost their stamp. Converting them again would ruin them. */
function findLaterShape(value: Value, legacy: SchemaNode | undefined, later: SchemaNode | undefined): Path | undefined {
  if (legacy === undefined || later === undefined || value === null) return undefined;
  if (!hasTypeAndEnumOf(value, legacy)) return hasTypeAndEnumOf(value, later) ? [] : undefined;
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      const path = findLaterShape(item, legacy.items, later.items);
      if (path) return [index, ...path];
    }
  } else if (isMap(value)) {
    for (const [key, item] of Object.entries(value)) {
      if (lacksKey(legacy, key) && later.properties.has(key)) return [key];
      const path = findLaterShape(item, shapeOfKey(legacy, key), shapeOfKey(later, key));
      if (path) return [key, ...path];
    }
  }
  return undefined;
}

function hasTypeAndEnumOf(value: Value, node: SchemaNode): boolean {
  const members = listAt(node.source, "enum");
  return hasType(value, node.type) && (members.length === 0 || members.some((member) => isEqual(member, value)));
}
