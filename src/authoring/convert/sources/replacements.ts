import { formatPath, type Path, withValueAt } from "../../../values/path.js";
import type { DocumentPlace } from "../draft.js";
import type { ReleasePlan } from "../plan.js";
import { UNKNOWN_VALUE } from "../values/settings.js";
import { signsAgainst } from "../values/version-signs.js";
import type { Workspace } from "../workspace.js";
import { isSelectedBy, kustomizationsIn, pathOf } from "./kustomize.js";

// https://kubectl.docs.kubernetes.io/references/kustomize/kustomization/replacements/

/** The values of a HelmRelease, or of a source of an Argo CD Application. */
const IN_VALUES = /^\.?spec\.(?:values|(?:source|sources\.(?:\[[^\]]*\]|[^.]+))\.helm\.valuesObject)\.(.+)$/;

/** The `targets` of all replacements. Each selects objects, and names the fields that Kustomize writes in them. */
export function replacementTargetsIn(workspace: Workspace): DocumentPlace[] {
  const entries = kustomizationsIn(workspace).flatMap((top) => top.at("replacements").items);
  const replacements = entries.flatMap((entry) => {
    if (entry.at("path").string === undefined) return [entry];
    const documents = workspace.fileAt(pathOf(entry.at("path")))?.filled ?? [];
    return documents.flatMap((top) => (Array.isArray(top.value) ? top.items : [top]));
  });
  return replacements.flatMap((replacement) => replacement.at("targets").items);
}

/** A replacement would go on writing its value where the chart no longer looks. */
export function holdBackForReplacements(plan: ReleasePlan, targets: readonly DocumentPlace[]): void {
  const { converter, to } = plan.workspace.job;
  const own = targets.filter((target) => isSelectedBy(target.at("select").value, plan.owner));
  for (const fieldPath of own.flatMap((target) => target.at("fieldPaths").items)) {
    const [, field] = IN_VALUES.exec(fieldPath.string ?? "") ?? [];
    if (field === undefined) continue;
    const [sign] = signsAgainst(withValueAt({}, parseFieldPath(field), UNKNOWN_VALUE), converter, to);
    if (sign === undefined) continue;
    const advice = `write its path in ${to}, and convert again`;
    plan.holdBack(fieldPath, `this replacement sets ${formatPath(sign.path)} as in ${sign.owner}; ${advice}`);
  }
}

/** `ports.[name=web].labels.[a.b/c]` is `ports[0].labels["a.b/c"]`: which item it is does not matter here. */
function parseFieldPath(text: string): Path {
  const steps = text.match(/\[[^\]]*\]|[^.]+/g) ?? [];
  return steps.map((step) => (/^(?:\d+|\*|\[.*=.*\])$/.test(step) ? 0 : step.replace(/^\[(.*)\]$/, "$1")));
}
