import { formatPath, stringAt, valueAt } from "../../values/path.js";
import { isEqual, isMap, type Value, type Values } from "../../values/value.js";
import { titleFromKey } from "../titles.js";
import type { ViewGroup, Variant, View } from "../types.js";
import { isPassword, maskPasswords } from "../widgets.js";
import { suggestionsFrom } from "../place.js";
import { CHOICE, type FormField, REST } from "./fields.js";
import { scalarText } from "./scalars.js";
import { idOf, type FormSlot } from "./slots.js";

export type UiSchema = Record<string, unknown>;

/** A field that the form does not show, though its value is not the default. */
export interface HiddenValue {
  /** For `revealed` and `clear`. */
  id: string;
  /** In the spec, such as `users[0].replication`. */
  field: string;
  title: string;
  /** False for a field that the variant makes read-only. */
  canClear: boolean;
}

/** A group as the root's `ui:options.groups` has it. */
export interface FormGroup {
  title: string;
  description: string | undefined;
  collapsed: boolean;
  hasErrors: boolean;
  /** Names in the form's data. */
  fields: string[];
}

export interface FormState {
  view: View;
  variant: Variant | undefined;
  /** Widgets beyond RJSF's own that the page has registered. */
  widgets: readonly string[];
  spec: Values;
  /** The spec with its defaults, which is what expressions see. */
  effective: Values;
  revealed: ReadonlySet<string>;
  /** The ids of the fields that have an error, in themselves or below. */
  faulty: ReadonlySet<string>;
}

/** What a field takes over from the fields that hold it. */
interface Inherited {
  isReadOnly: boolean;
  /** False when the group that holds the field is hidden. */
  isWanted: boolean;
  /** What the field would be if it were not set. */
  fallback: Value | undefined;
  /** The options of a list are suggestions for its items. */
  options?: Values;
}

/** Works out what RJSF is to show now: titles, widgets, placeholders, and which fields are hidden. */
export function describeForm(root: FormSlot, state: FormState): { uiSchema: UiSchema; hiddenValues: HiddenValue[] } {
  const builder = new UiSchemaBuilder(root, state);
  return { uiSchema: builder.build(), hiddenValues: builder.hiddenValues };
}

class UiSchemaBuilder {
  readonly hiddenValues: HiddenValue[] = [];
  /** Titles and suggestions are made from this, so no view can make them show a password. */
  readonly #masked: Value;
  readonly #hiddenGroups: ViewGroup[];

  constructor(
    private readonly root: FormSlot,
    private readonly state: FormState,
  ) {
    const { view, effective } = state;
    this.#masked = maskPasswords(view, root.field.node, effective);
    const scope = { root: effective, self: effective };
    this.#hiddenGroups = view.groups.filter(({ showIf }) => showIf?.evaluate(scope).result === false);
  }

  build(): UiSchema {
    const ui = this.#field(this.root, { isReadOnly: false, isWanted: true, fallback: undefined });
    const groups = this.#groups();
    const order = groups.length === 0 ? {} : { "ui:order": [...groups.flatMap(({ fields }) => fields), "*"] };
    return { ...ui, ...order, "ui:title": "", "ui:options": { kind: "object", groups } };
  }

  #groups(): FormGroup[] {
    const { groups } = this.state.view;
    if (groups.length === 0) return [];
    const nameOf = (slot: FormSlot): string => String(slot.at.at(-1));
    const formGroup = (group: Omit<ViewGroup, "fields" | "showIf">, slots: FormSlot[]): FormGroup => ({
      title: group.title,
      description: group.description,
      collapsed: group.collapsed,
      hasErrors: slots.some(({ at }) => this.state.faulty.has(idOf(at))),
      fields: slots.map(nameOf),
    });
    const slotsNamed = (keys: string[]): FormSlot[] =>
      keys.flatMap((key) => this.root.children.filter(({ member }) => member?.key === key));
    const grouped = new Set(slotsNamed(groups.flatMap(({ fields }) => fields)));
    const others = this.root.children.filter((slot) => !grouped.has(slot));
    return [
      ...groups.map((group) => formGroup(group, slotsNamed(group.fields))),
      formGroup({ title: "Other", description: undefined, collapsed: false }, others),
    ].filter(({ fields }) => fields.length > 0);
  }

  #field(slot: FormSlot, inherited: Inherited): UiSchema {
    const { field, member } = slot;
    const isReadOnly = inherited.isReadOnly || this.state.variant?.readOnly.has(field.node) === true;
    const fallback = inherited.fallback ?? field.node.default;
    const title = titleOf(slot);
    if (!this.#isShown(slot, inherited)) {
      const holdsValue = !isDefault(slot, this.state.spec, fallback);
      const hidden = { id: idOf(slot.at), field: formatPath(slot.path), title, canClear: !isReadOnly };
      if (holdsValue) this.hiddenValues.push(hidden);
      return { "ui:widget": "hidden", "ui:options": holdsValue ? { hiddenValue: hidden } : {} };
    }

    const options = this.#suggestions(slot) ?? inherited.options;
    const below = { isReadOnly, isWanted: true, fallback, ...(options && { options }) };
    const { "ui:options": ownOptions, ...own } = this.#content(slot, below);
    const widget = field.view?.widget;
    return {
      ...own,
      ...(widget !== undefined && this.state.widgets.includes(widget) && { "ui:widget": widget }),
      "ui:title": title,
      ...(isReadOnly && { "ui:readonly": true }),
      "ui:options": {
        ...ownOptions,
        kind: field.kind,
        ...(widget !== undefined && { viewWidget: widget }),
        ...(member?.isRequired && fallback === undefined && { isRequired: true }),
      },
    };
  }

  #isShown({ field, at, path, member }: FormSlot, { isWanted }: Inherited): boolean {
    const { effective, variant, revealed, faulty } = this.state;
    // An error that nobody can see would leave the user stuck.
    if (revealed.has(idOf(at)) || faulty.has(idOf(at)) || at.at(-1) === REST) return true;
    if (!isWanted || variant?.hide.has(field.node)) return false;
    const self = valueAt(effective, ...(member ? path.slice(0, -1) : path)) ?? {};
    return field.view?.showIf?.evaluate({ root: effective, self }).result !== false;
  }

  #content(slot: FormSlot, below: Inherited): UiSchema & { "ui:options"?: UiSchema } {
    switch (slot.field.kind) {
      case "scalar":
      case "yaml":
        return this.#text(slot, below);
      case "list":
      case "map":
        return this.#rows(slot, below);
      case "object":
        return this.#object(slot, below);
    }
  }

  #text(slot: FormSlot, { fallback, options }: Inherited): UiSchema {
    const { field, data } = slot;
    const widget = this.#textWidget(field, data);
    const hasDefaultText = field.node.type === "string" && typeof fallback === "string" && fallback !== "";
    return {
      ...(widget !== undefined && { "ui:widget": widget }),
      "ui:placeholder": this.#placeholder(slot, fallback),
      "ui:options": { ...options, ...(hasDefaultText && { hasDefaultText }) },
    };
  }

  #textWidget(field: FormField, data: Value | undefined): "password" | "textarea" | undefined {
    if (isPassword(this.state.view, field.node)) return "password";
    const hasLines = field.kind === "yaml" || field.view?.widget === "textarea" || /[\r\n]/.test(stringAt(data) ?? "");
    return hasLines ? "textarea" : undefined;
  }

  #placeholder({ field, data, path, at }: FormSlot, fallback: Value | undefined): string {
    if (at.at(-1) === REST) return "";
    if (data === "" && field.kind === "scalar") return "(empty)";
    if (valueAt(this.state.spec, ...path) === null) return "null";
    if (fallback === undefined || isEmpty(fallback)) return "";
    return `${scalarText(maskPasswords(this.state.view, field.node, fallback))} (default)`;
  }

  #rows(slot: FormSlot, below: Inherited): UiSchema {
    const isMapField = slot.field.kind === "map";
    const rows = slot.children.map((child, index) => {
      const value = this.#field(child, { ...below, fallback: undefined });
      const plainTitle = isMapField ? (stringAt(child.path.at(-1)) ?? "") : `#${index + 1}`;
      return {
        "ui:title": this.#itemTitle(slot, child) ?? plainTitle,
        "ui:options": { kind: "row", holds: child.field.kind },
        ...(isMapField && { key: { "ui:title": "Name" } }),
        value,
      };
    });
    const placeholder = slot.data === undefined ? this.#placeholder(slot, below.fallback) : "";
    // RJSF takes any two functions for equal, so it is `rows` that tells it of a change.
    return {
      items: (_: unknown, index: number) => rows[index] ?? {},
      "ui:options": { rows, placeholder, orderable: !isMapField },
    };
  }

  #itemTitle(list: FormSlot, item: FormSlot): string | undefined {
    const self = valueAt(this.#masked, ...item.path);
    if (self === undefined) return undefined;
    return list.field.view?.itemTitle?.evaluate({ root: this.#masked, self }).result || undefined;
  }

  #object(slot: FormSlot, { isReadOnly, fallback }: Inherited): UiSchema {
    const isUnion = slot.field.kind === "object" && slot.field.isUnion;
    const ui: UiSchema = {};
    if (isUnion) ui[CHOICE] = { "ui:title": "Kind", "ui:enumNames": slot.children.map(titleOf) };
    // Kubernetes uses an object's default only while the whole object is missing.
    const isMissing = valueAt(this.state.spec, ...slot.path) === undefined;
    for (const child of slot.children) {
      const key = child.member?.key;
      const name = String(child.at.at(-1));
      if (isUnion && key !== undefined && valueAt(this.state.spec, ...child.path) === undefined) {
        ui[name] = { "ui:widget": "hidden" };
        continue;
      }
      const isWanted = slot !== this.root || !this.#isInHiddenGroup(key);
      const childFallback = isMissing && key !== undefined ? valueAt(fallback, key) : undefined;
      ui[name] = this.#field(child, { isReadOnly, isWanted, fallback: childFallback });
    }
    return ui;
  }

  #isInHiddenGroup(key: string | undefined): boolean {
    return key !== undefined && this.#hiddenGroups.some(({ fields }) => fields.includes(key));
  }

  #suggestions({ field: { view } }: FormSlot): Values | undefined {
    if (view?.optionSource === undefined && view?.optionsFrom === undefined) return undefined;
    return {
      ...(view.optionSource !== undefined && { source: view.optionSource }),
      ...(view.optionsFrom && { suggestions: suggestionsFrom(view.optionsFrom, this.#masked).map(scalarText) }),
    };
  }
}

function titleOf({ field, member, at }: FormSlot): string {
  if (at.at(-1) === REST) return "Other keys";
  return field.view?.title ?? stringAt(field.node.source, "title") ?? (member ? titleFromKey(member.key) : "Value");
}

function isEmpty(value: Value): boolean {
  return value === "" || isEqual(value, {}) || isEqual(value, []);
}

/** Whether clearing a field would change nothing that matters. */
function isDefault(slot: FormSlot, spec: Values, fallback: Value | undefined): boolean {
  const value = valueAt(spec, ...slot.path);
  if (value === undefined || isEqual(value, fallback)) return true;
  if (slot.field.kind !== "object" || !isMap(value)) return false;
  const isBare = fallback !== undefined && isEmpty(fallback);
  const onlyRestatesDefaults = (below: FormSlot): boolean =>
    below.member ? isDefault(below, spec, below.field.node.default) : below.data === undefined;
  return isBare && slot.children.every(onlyRestatesDefaults);
}
