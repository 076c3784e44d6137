import { VALUES_FROM_CHECKED } from "../../../conversion/chart/values-from.js";
import { unlessRefused } from "../../../errors/errors.js";
import type { Values } from "../../../values/value.js";
import type { DocumentPlace } from "../draft.js";
import type { ReleasePlan } from "../plan.js";
import { type ValuesConversion, migrateValues } from "../values/migrate-values.js";
import { addedFields, newLists } from "./layer-warnings.js";

/** A ConfigMap, a Secret or a file that a release reads, and that we cannot. */
export interface Unseen {
  entry: DocumentPlace;
  name: string;
}

/**
 * Holds a release back by the controller's rule: what we cannot see may have keys that move, or be overridden by a
 * default that the conversion must write. `values` are those that we can see.
 */
export function holdBackForUnseen(
  plan: ReleasePlan,
  unseen: readonly Unseen[],
  values: Values,
  conversion: ValuesConversion,
): void {
  if (unseen.length === 0) return;
  const { from, to } = conversion;
  const checkedFor = plan.owner.at("metadata", "annotations", VALUES_FROM_CHECKED).string;
  const migrated = unlessRefused(() => migrateValues(values, conversion, { valuesFrom: { checkedFor } }));
  if (migrated?.waitsFor === undefined) return;
  const advice = `give its folder too, or convert it yourself and add the annotation ${VALUES_FROM_CHECKED}: ${to}`;
  for (const { entry, name } of unseen) {
    plan.holdBack(entry, `${name} is encrypted or not among the files, and may have ${from} values; ${advice}`);
  }
}

/**
 * A values file inside the chart is in the new shape already. But a map that has become a list no longer merges with
 * what that file has, and a default that the conversion must write would hide it.
 */
export function holdBackForChartFiles(
  plan: ReleasePlan,
  files: readonly Unseen[],
  values: Values,
  conversion: ValuesConversion,
): void {
  const { to } = conversion;
  if (files.length === 0 || plan.owner.at("metadata", "annotations", VALUES_FROM_CHECKED).string === to) return;
  const migrated = unlessRefused(() => migrateValues(values, conversion));
  const fields = migrated ? [...new Set([...newLists(values, migrated).keys(), ...addedFields(values, migrated)])] : [];
  const advice = `copy that into the values, and add the annotation ${VALUES_FROM_CHECKED}: ${to}`;
  for (const { entry, name } of fields.length > 0 ? files : []) {
    plan.holdBack(
      entry,
      `the converted ${fields.join(", ")} would replace what the chart's ${name} has there; ${advice}`,
    );
  }
}
