import { escapeName } from "../../cel/data/names.js";
import type { Version } from "../../conversion/types.js";
import type { SchemaNode } from "../../schema/types.js";
import { stringAt, stringsAt } from "../../values/path.js";
import { formatPattern, type PathPattern } from "../../values/path-pattern.js";
import { isEqual, setOwn, type Value, type Values } from "../../values/value.js";
import { placesIn } from "../../view/place.js";
import { titleFromKey } from "../../view/titles.js";
import type { ViewPlace } from "../../view/types.js";
import { credentialsIn } from "./credentials.js";

/** What names an item, in the order of preference, when its list declares no key. */
const NAMING_KEYS = ["name", "id", "key"];

/** A field with more fields than this inside it fills a screen. */
const LARGE_FIELD = 12;

/**
 * The `spec` of a first view. `keysOrder` is the definition's, in which `["spec", "quorum", "minSyncReplicas"]` places
 * a field. The view keeps that order, so the dashboard looks as it did.
 */
export function draftView({ name, compiled: { root } }: Version, keysOrder: readonly Value[]): Values {
  const credentials = new Set(credentialsIn(root).map(({ node }) => node));
  const fields: Values = {};
  for (const place of placesIn(root)) {
    const { node, pattern } = place;
    const order = orderedKeys(node, pattern, keysOrder);
    const plainWidget = looksLikeQuantity(node) ? "quantity" : undefined;
    const widget = credentials.has(node) ? "password" : plainWidget;
    const source = stringAt(node.source, "x-cozystack-options", "source");
    const itemTitle = itemTitleOf(place, credentials);
    const field = {
      ...(!isEqual(order, [...node.properties.keys()]) && { order }),
      ...(widget !== undefined && { widget }),
      ...(source !== undefined && { options: { source } }),
      ...(itemTitle !== undefined && { itemTitle }),
    };
    if (Object.keys(field).length > 0) setOwn(fields, formatPattern(pattern), field);
  }
  return { version: name, groups: groupsOf(root, orderedKeys(root, [], keysOrder)), fields };
}

function orderedKeys(node: SchemaNode, pattern: PathPattern, keysOrder: readonly Value[]): string[] {
  const prefix = ["spec", ...pattern];
  const listed = keysOrder.flatMap((entry) => {
    const isBelow = Array.isArray(entry) && prefix.every((step, index) => step === entry[index]);
    const key = isBelow ? stringAt(entry, prefix.length) : undefined;
    return key !== undefined && node.properties.has(key) ? [key] : [];
  });
  return [...new Set([...listed, ...node.properties.keys()])];
}

/**
 * A large field is a group of its own, and so is each object, list or map after the last scalar. The order is kept, so
 * each run of fields between those is a group too, and the first run is "General".
 */
function groupsOf(root: SchemaNode, keys: readonly string[]): Values[] {
  const isScalar = (key: string): boolean => !["object", "array"].includes(root.properties.get(key)?.type ?? "");
  const end = keys.findLastIndex(isScalar) + 1;
  const places = [...placesIn(root)];
  const isLarge = (key: string): boolean => places.filter(({ pattern }) => pattern[0] === key).length > LARGE_FIELD;

  const groups: { standsAlone: boolean; members: string[] }[] = [];
  for (const [index, key] of keys.entries()) {
    const standsAlone = index >= end || isLarge(key);
    const last = groups.at(-1);
    if (standsAlone || last === undefined || last.standsAlone) groups.push({ standsAlone, members: [key] });
    else last.members.push(key);
  }
  const general = groups.find(({ standsAlone }) => !standsAlone);
  return groups.map((group) => ({
    title: group === general ? "General" : titleOfFields(group.members),
    fields: group.members.map((key) => formatPattern([key])),
  }));
}

function titleOfFields([first = "", ...others]: readonly string[]): string {
  const title = titleFromKey(first) || "Unnamed";
  return others.length === 0 ? title : `${title} and more`;
}

/** The pattern of a Kubernetes quantity always lists the binary suffixes. */
function looksLikeQuantity({ type, source }: SchemaNode): boolean {
  return (
    (type === "int-or-string" || type === "string") && /\[KMGT(PE?)?\]i|Mi\|Gi/.test(stringAt(source, "pattern") ?? "")
  );
}

function itemTitleOf({ node }: ViewPlace, credentials: ReadonlySet<SchemaNode>): string | undefined {
  const { items, listMapKeys } = node;
  const key = [...listMapKeys, ...NAMING_KEYS].find((candidate) => {
    const child = items?.properties.get(candidate);
    return child?.type === "string" && child.source.format === undefined && !credentials.has(child);
  });
  const name = key === undefined ? undefined : escapeName(key);
  if (items === undefined || key === undefined || name === undefined) return undefined;
  const child = items.properties.get(key);
  const isAlwaysSet = stringsAt(items.source, "required").includes(key) || child?.default !== undefined;
  return isAlwaysSet && !child?.nullable ? `self.${name}` : `self.?${name}.orValue('')`;
}
