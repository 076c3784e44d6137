import type { UiSchema } from "@rjsf/utils";
import type { FormGroup, HiddenValue } from "../../../view.js";

/** What `cozyschema/view` puts in `ui:options`. docs/views.md lists them. */
export interface ViewOptions {
  kind?: "scalar" | "yaml" | "object" | "list" | "map" | "row";
  /** For a row: the kind of its value. */
  holds?: ViewOptions["kind"];
  groups?: FormGroup[];
  hiddenValue?: HiddenValue;
  isRequired?: boolean;
  hasDefaultText?: boolean;
  suggestions?: string[];
  source?: string;
  viewWidget?: string;
  placeholder?: string;
}

export function optionsOf(uiSchema: UiSchema | undefined): ViewOptions {
  return (uiSchema?.["ui:options"] ?? {}) as ViewOptions; // We made this uiSchema.
}
