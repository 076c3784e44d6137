import type { Discovery } from "../kube/discovery.js";
import { hasStatus } from "../kube/errors.js";
import { type LabelSelector, labelSelectorOf } from "../kube/selectors.js";
import { listAt, mapAt, stringAt } from "../values/path.js";
import { resolveComponentKinds, type ResolvedKinds } from "./component-kinds.js";
import { describeMember, type Member } from "./member.js";

export interface ComponentQuery extends ResolvedKinds {
  selector: LabelSelector;
}

/** Which objects an Application claims. With an empty or invalid selector there are no kinds to look at. */
export function componentQuery(application: Member, discovery: Discovery): ComponentQuery {
  const entries = listAt(application.spec, "componentKinds").map((entry) => ({
    group: stringAt(entry, "group") ?? "",
    kind: stringAt(entry, "kind") ?? "",
  }));
  const { resources, warnings } = resolveComponentKinds(entries, discovery);
  let selector: LabelSelector = [];
  try {
    selector = labelSelectorOf(mapAt(application.spec, "selector"));
    if (selector.length === 0) warnings.push("its selector is empty, which selects nothing");
  } catch (error) {
    if (!hasStatus(error, 400)) throw error;
    warnings.push(`it selects nothing: ${error.message}`);
  }
  return {
    resources: selector.length === 0 ? [] : resources,
    selector,
    warnings: warnings.map((warning) => `${describeMember(application)}: ${warning}`),
  };
}
