// From the specs of an application to the values of its release, by laws 6 and 7 of docs/conversions.md.

import { isEqual, type Values } from "../../values/value.js";
import { mappingOf } from "../mapping.js";
import type { Version } from "../types.js";
import type { VersionTree } from "../version-tree.js";
import type { Specs } from "../specs.js";
import { schemaDefaults } from "./defaults.js";
import { mergeLikeHelm } from "./merge.js";
import { type Layers, type Overrides, overridesFor } from "./overrides.js";
import { moveStated } from "./stated.js";

/** A release as it is stored now. */
export interface Current {
  version: Version;
  /** Without the platform's `_*` keys. */
  values: Values;
  specs: Specs;
}

/** The values for a release that only changes its version. `whole` is its spec there, with its unknown keys. */
export function migratedValues(tree: VersionTree, current: Current, to: Version, whole: Values): Overrides {
  if (to === current.version) return { values: current.values, added: [] };
  const layers = { ...layersOf(tree, current, to), before: whole, sent: undefined, pinned: undefined };
  return overridesFor(whole, to.compiled.root, layers);
}

export interface ClientWrite {
  current: Current | undefined;
  /** What the client sent, and in which version. */
  sent: Values;
  version: Version;
  hasValuesFrom: boolean;
}

/** The values after a write. They have the schema's defaults, unless those would override a `valuesFrom`. */
export function writtenValues(tree: VersionTree, written: ClientWrite, to: Version, whole: Values): Values {
  const { current, version, hasValuesFrom } = written;
  const before = current?.specs.getIfConvertible(to);
  if (current?.version === to && isEqual(whole, current.specs.whole(to))) return current.values;

  const mayOmit = hasValuesFrom || to.chartDefaults !== undefined;
  const sent = mayOmit ? (tree.projectBare(written.sent, version, to) ?? whole) : undefined;
  const pinned = hasValuesFrom ? undefined : schemaDefaults(to.compiled.root);
  const old =
    current && before ? layersOf(tree, current, to) : { defaults: to.defaults, stated: undefined, chartGot: undefined };
  return overridesFor(whole, to.compiled.root, { ...old, before, sent, pinned }).values;
}

function layersOf(tree: VersionTree, current: Current, to: Version): Pick<Layers, "defaults" | "stated" | "chartGot"> {
  const { version, values, specs } = current;
  if (to === version) return { defaults: to.defaults, stated: values, chartGot: undefined };
  const mapping = mappingOf(tree.steps(version, to));
  const sides = { from: { version, spec: specs.get(version) }, to: { version: to, spec: specs.get(to) } };
  return {
    defaults: to.defaults,
    stated: moveStated(values, { ...sides, mapping }),
    chartGot: tree.projectBare(mergeLikeHelm(version.defaults, values), version, to) ?? specs.get(to),
  };
}
