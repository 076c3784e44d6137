import { badRequest } from "../../kube/errors.js";
import {
  formatFieldSelector,
  formatLabelSelector,
  parseFieldSelector,
  parseLabelSelector,
} from "../../kube/selectors.js";
import type { Query } from "../../kube/types.js";
import { TENANT_PREFIX } from "../../releases/application-metadata.js";
import { releaseSelector } from "../../releases/identity.js";
import { isLabelKey } from "../../apimachinery/names.js";
import type { Scope } from "../types.js";

/** No release has this label. */
const NO_LABEL = "cozystack.io/never-set";

/** The caller's selectors as selectors of releases. They are parsed and written anew, so none reaches a hidden label. */
export function releaseSelectors({ backend, definition, call }: Scope, name?: string): Query {
  const labels = parseLabelSelector(call.query.labelSelector).map((requirement) => {
    // A key that is too long with the prefix cannot have been stored, so it selects as a label that is absent.
    const key = TENANT_PREFIX + requirement.key;
    return { ...requirement, key: isLabelKey(key) ? key : NO_LABEL };
  });
  const fields = [...parseFieldSelector(call.query.fieldSelector)];
  if (name !== undefined) fields.push({ field: "metadata.name", operator: "=", value: name });
  const storedFields = fields.map((requirement) => {
    if (requirement.field === "metadata.name") return { ...requirement, value: definition.prefix + requirement.value };
    if (requirement.field === "metadata.namespace") return requirement;
    throw badRequest(`field label not supported: ${requirement.field}`);
  });
  return {
    labelSelector: formatLabelSelector([...releaseSelector(definition, backend.group), ...labels]),
    fieldSelector: formatFieldSelector(storedFields) || undefined,
  };
}
