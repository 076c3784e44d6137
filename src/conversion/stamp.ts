import type { SchemaNode } from "../schema/types.js";
import { CozyschemaError } from "../values/errors.js";
import { formatPath, listAt, type Path } from "../values/path.js";
import { shapeOfKey } from "../values/shape.js";
import { isEqual, isMap, type Value, type Values } from "../values/value.js";
import { isReservedKey, lacksKey, withoutReservedKeys } from "./fields.js";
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
    return version ?? block(`its _version is ${found}, from which there is no conversion; ${advice}`);
  }

  const legacy = legacyVersion(tree);
  if (legacy === undefined)
    block(`it has no _version and no version is legacyDefault; set _version to one of ${names()}`);
  for (const later of tree.ancestry(legacy).slice(1)) {
    const path = findLaterShape(withoutReservedKeys(values), legacy.compiled.root, later.compiled.root);
    if (path === undefined) continue;
    const finding = `it has no _version, which means ${legacy.name}, but ${formatPath(path)} belongs to ${later.name}`;
    block(`${finding}; set _version to the version that the values are in`);
  }
  return legacy;
}

/** New values with their stamp, and with the platform's other keys from the old ones. */
export function stamp(values: Values, version: Version, old: Values = {}): Values {
  const reserved = Object.entries(old).filter(([key]) => isReservedKey(key));
  return { ...values, ...Object.fromEntries(reserved), _version: version.name };
}

function block(reason: string): never {
  throw new CozyschemaError("blocked", `the release is blocked: ${reason}`);
}

/** Finds a sign that values were converted already and then lost their stamp. Converting them again would ruin them. */
function findLaterShape(value: Value, legacy: SchemaNode | undefined, later: SchemaNode | undefined): Path | undefined {
  if (legacy === undefined || later === undefined || value === null) return undefined;
  if (!fits(value, legacy)) return fits(value, later) ? [] : undefined;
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

function fits(value: Value, node: SchemaNode): boolean {
  const members = listAt(node.source, "enum");
  return hasType(value, node.type) && (members.length === 0 || members.some((member) => isEqual(member, value)));
}

function hasType(value: Value, type: SchemaNode["type"]): boolean {
  const isInteger = typeof value === "bigint" || Number.isInteger(value);
  if (type === "object") return isMap(value);
  if (type === "array") return Array.isArray(value);
  if (type === "integer") return isInteger;
  if (type === "int-or-string") return isInteger || typeof value === "string";
  return type === undefined || typeof value === type || (type === "number" && isInteger);
}
