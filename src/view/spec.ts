// The `spec` of an ApplicationView as it is written, before its paths and expressions are compiled.
import type { Values } from "../values/value.js";

export interface ViewSpec {
  version: string;
  groups?: GroupSpec[];
  /** By path, such as `users[].password`. */
  fields?: Record<string, FieldSpec>;
  variants?: Record<string, { hide?: string[]; readOnly?: string[] }>;
}

export interface GroupSpec {
  title: string;
  description?: string;
  collapsed?: boolean;
  showIf?: string;
  fields: string[];
}

export interface FieldSpec {
  title?: string;
  order?: string[];
  widget?: string;
  options?: { source?: string; from?: string };
  itemTitle?: string;
  showIf?: string;
}

const text = (description: string): Values => ({ type: "string", minLength: 1, description });
const texts = (description: string): Values => ({ type: "array", items: { type: "string" }, description });

const GROUP: Values = {
  type: "object",
  required: ["title", "fields"],
  properties: {
    title: text("The group's heading."),
    description: text("Shown under the heading."),
    collapsed: { type: "boolean", description: "Whether the group starts closed." },
    showIf: text("CEL that says whether to show the group. `root` is the spec."),
    fields: texts("Top-level fields, in the order shown."),
  },
};

const FIELD: Values = {
  type: "object",
  properties: {
    title: text("The field's label."),
    order: texts("The fields of this object that come first."),
    widget: text("password, textarea, quantity, yaml, or a name that the dashboard knows."),
    options: {
      type: "object",
      description: "Suggestions. They never restrict the value.",
      properties: {
        source: text("A list that the dashboard provides, such as storageclass."),
        from: text("A path in the spec, such as users[].name."),
      },
    },
    itemTitle: text("CEL that names an item of this list or map. `self` is the item, and `root` the spec."),
    showIf: text("CEL that says whether to show the field. `self` is the object that holds it, and `root` the spec."),
  },
};

const VARIANT: Values = {
  type: "object",
  properties: { hide: texts("Paths of the fields to hide."), readOnly: texts("Paths of the fields to lock.") },
};

/** What makes a `ViewSpec`. schemas/application-view.json gives the same to editors. */
export const VIEW_SPEC_SCHEMA: Values = {
  type: "object",
  required: ["version"],
  properties: {
    version: text("The version that this view shows."),
    groups: { type: "array", items: GROUP, description: "Fields that no group names come last, under Other." },
    fields: { type: "object", additionalProperties: FIELD, description: "By path, such as users[].password." },
    variants: { type: "object", additionalProperties: VARIANT, description: "Smaller forms, by name." },
  },
};
