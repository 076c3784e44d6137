import { createHash } from "node:crypto";
import { isLabelValue, MAX_LABEL_LENGTH } from "../apimachinery/names.js";
import { getOwn } from "../values/value.js";

export const PARENT_LABELS = {
  group: "core.crossplane.io/parent-group",
  version: "core.crossplane.io/parent-version",
  kind: "core.crossplane.io/parent-kind",
  name: "core.crossplane.io/parent-name",
  namespace: "core.crossplane.io/parent-namespace",
} as const;

const BASE32 = "abcdefghijklmnopqrstuvwxyz234567";
const HASH_LENGTH = 5;

export interface Parent {
  /** Empty for the built-in group. */
  group: string;
  version: string;
  kind: string;
  name: string;
  /** Absent or empty for a cluster-scoped parent. */
  namespace?: string | undefined;
}

/** The five labels by which a child points at its parent. */
export function parentLabels({ group, version, kind, name, namespace = "" }: Parent): Record<string, string> {
  return {
    [PARENT_LABELS.group]: toLabelValue(group),
    [PARENT_LABELS.version]: toLabelValue(version),
    [PARENT_LABELS.kind]: toLabelValue(kind),
    [PARENT_LABELS.name]: toLabelValue(name),
    [PARENT_LABELS.namespace]: toLabelValue(namespace),
  };
}

/** The parent that labels name, with each part as `toLabelValue` left it. */
export function labelledParent(labels: Readonly<Record<string, string>>): Parent | undefined {
  const read = (part: keyof Parent): string => getOwn(labels, PARENT_LABELS[part]) ?? "";
  if (read("kind") === "" || read("name") === "") return undefined;
  return {
    group: read("group"),
    version: read("version"),
    kind: read("kind"),
    name: read("name"),
    namespace: read("namespace"),
  };
}

/**
 * Text that a label can hold stays as it is. Any other becomes its first 57 characters, a dash and a hash of the whole,
 * as in Crossplane, with a dash for each character that a label cannot hold and no punctuation at the start.
 */
export function toLabelValue(text: string): string {
  if (isLabelValue(text)) return text;
  const readable = text.replace(/[^-A-Za-z0-9_.]/gu, "-").replace(/^[-_.]+/, "");
  const start = readable.slice(0, MAX_LABEL_LENGTH - HASH_LENGTH - 1);
  return start === "" ? shortHash(text) : `${start}-${shortHash(text)}`;
}

function shortHash(text: string): string {
  const bits = createHash("sha1").update(text).digest().readUInt32BE(0);
  return Array.from({ length: HASH_LENGTH }, (_, i) => BASE32[(bits >>> (27 - 5 * i)) & 31]).join("");
}
