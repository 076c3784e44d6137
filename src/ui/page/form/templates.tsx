// How RJSF lays out our forms: groups, fields, and the rows of lists and maps.
import type {
  ArrayFieldItemTemplateProps,
  ArrayFieldTemplateProps,
  FieldTemplateProps,
  ObjectFieldTemplateProps,
  UiSchema,
} from "@rjsf/utils";
import { createContext, type MouseEvent, type ReactNode, useContext, useState } from "react";
import type { FormGroup, HiddenValue } from "../../../view.js";
import { Badge } from "../controls.js";
import { optionsOf } from "./options.js";

/** A field whose description has more characters than this gets a line of its own. */
const LONG_DESCRIPTION = 120;

export const HiddenValueContext = createContext<Record<"show" | "clear", (id: string) => void> | undefined>(undefined);

function FieldLayout(props: FieldTemplateProps): ReactNode {
  const { id, label, children, rawErrors = [], rawDescription, hidden, uiSchema, fieldPathId } = props;
  const { kind, hiddenValue, isRequired, viewWidget, source } = optionsOf(uiSchema);
  if (hidden) return hiddenValue ? <HiddenNotice value={hiddenValue} /> : null;

  const errors = rawErrors.map((message) => (
    <p key={message} className="field-error" id={`${id}/error`} role="alert">
      {message}
    </p>
  ));
  // The value of a row has the row's heading.
  const isRowValue = typeof fieldPathId.path.at(-2) === "number" && fieldPathId.path.at(-1) === "value";
  const isContainer = kind === "object" || kind === "list" || kind === "map";
  if (fieldPathId.path.length === 0 || kind === "row" || (isRowValue && isContainer)) {
    return (
      <>
        {errors}
        {children}
      </>
    );
  }
  const title = (
    <>
      {label}
      {isRequired && <span className="required"> required</span>}
    </>
  );
  const description = rawDescription && <Description text={rawDescription} />;
  if (isContainer) {
    return (
      <fieldset className={kind}>
        <legend>{title}</legend>
        {description}
        {errors}
        {children}
      </fieldset>
    );
  }
  const isOurs = viewWidget === undefined || ["password", "textarea", "quantity", "yaml"].includes(viewWidget);
  const isWide = kind === "yaml" || viewWidget === "textarea" || (rawDescription?.length ?? 0) > LONG_DESCRIPTION;
  return (
    <div className={`field ${isWide ? "wide" : ""} ${isRowValue ? "row-value" : ""}`}>
      <label htmlFor={id}>{title}</label>
      {children}
      {errors}
      {viewWidget === "quantity" && errors.length > 0 && (
        <p className="description">A quantity is a number and a unit with no space, such as 500m or 10Gi.</p>
      )}
      {description}
      {source !== undefined && <p className="description">A dashboard suggests values from “{source}”.</p>}
      {!isOurs && <p className="description">A dashboard shows its widget “{viewWidget}” here.</p>}
    </div>
  );
}

/** Schemas mark code with backticks. All else in a description is plain text. */
function Description({ text }: { text: string }): ReactNode {
  const parts = text.split(/`([^`]+)`/);
  return (
    <p className="description">
      {parts.map((part, index) => (index % 2 === 0 ? part : <code key={index}>{part}</code>))}
    </p>
  );
}

function HiddenNotice({ value: { id, title, field, canClear } }: { value: HiddenValue }): ReactNode {
  const actions = useContext(HiddenValueContext);
  return (
    <div className="hidden-value" role="group" aria-label={`Hidden ${field}`}>
      <span>
        <b>{title}</b> is hidden, and keeps a value that is not the default.
      </span>
      <button type="button" onClick={() => actions?.show(id)}>
        Show
      </button>
      {canClear && (
        <button type="button" onClick={() => actions?.clear(id)}>
          Clear
        </button>
      )}
    </div>
  );
}

function ObjectFields({ properties, uiSchema }: ObjectFieldTemplateProps): ReactNode {
  const { groups = [] } = optionsOf(uiSchema);
  if (groups.length === 0) return <div className="fields">{properties.map(({ content }) => content)}</div>;
  return groups.map((group, index) => {
    const members = properties.filter(({ name }) => group.fields.includes(name));
    const schemas = members.map(({ name }) => uiSchema?.[name] as UiSchema | undefined); // A field's own uiSchema.
    const holdsHiddenValue = schemas.some((schema) => optionsOf(schema).hiddenValue);
    if (members.every(({ hidden }) => hidden) && !holdsHiddenValue) return null;
    const isNamedAfterField = schemas.length === 1 && schemas[0]?.["ui:title"] === group.title;
    return (
      <GroupLayout key={`${index} ${group.collapsed}`} group={group} isNamedAfterField={isNamedAfterField}>
        {members.map(({ content }) => content)}
      </GroupLayout>
    );
  });
}

function GroupLayout(props: { group: FormGroup; isNamedAfterField: boolean; children: ReactNode }): ReactNode {
  const { title, description, collapsed, hasErrors } = props.group;
  const [isOpen, setOpen] = useState(!collapsed || hasErrors);
  return (
    <details className="group" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        {title} {hasErrors && <Badge tone="error">Has errors</Badge>}
      </summary>
      {description !== undefined && <Description text={description} />}
      <div className={`fields ${props.isNamedAfterField ? "only" : ""}`}>{props.children}</div>
    </details>
  );
}

function Rows({ items, canAdd, onAddClick, readonly, uiSchema }: ArrayFieldTemplateProps): ReactNode {
  const { placeholder } = optionsOf(uiSchema);
  /** The cursor goes to the new row, which is above the button. RJSF has drawn its final inputs by the next frame. */
  function add(event: MouseEvent): void {
    const button = event.currentTarget;
    onAddClick(event);
    requestAnimationFrame(() => {
      const row = button.parentElement?.children[items.length];
      if (document.activeElement === button) row?.querySelector<HTMLElement>("input, select, textarea")?.focus();
    });
  }
  return (
    <div className="rows">
      {items}
      {placeholder && <code className="description">{placeholder}</code>}
      {canAdd && !readonly && (
        <button type="button" aria-label={`Add to ${uiSchema?.["ui:title"] ?? "the list"}`} onClick={add}>
          + Add
        </button>
      )}
    </div>
  );
}

function Row({ children, buttonsProps, uiSchema, readonly }: ArrayFieldItemTemplateProps): ReactNode {
  const { hasMoveUp, hasMoveDown, onMoveUpItem, onMoveDownItem, onRemoveItem } = buttonsProps;
  const title = uiSchema?.["ui:title"] || "New entry";
  const isCard = optionsOf(uiSchema).holds !== "scalar";
  /** The button goes with its row, so the focus moves to the list's Add button first. */
  function remove(event: MouseEvent): void {
    const addButton = event.currentTarget.closest(".rows")?.querySelector<HTMLElement>(":scope > button");
    addButton?.focus({ preventScroll: true });
    onRemoveItem(event);
  }
  const button = (name: string, sign: string, onClick: (event: MouseEvent) => void): ReactNode => (
    <button type="button" className="icon" aria-label={`${name} ${title}`} title={name} onClick={onClick}>
      {sign}
    </button>
  );
  return (
    <div className={isCard ? "item card" : "item line"} role="group" aria-label={title}>
      {isCard && <h3>{title}</h3>}
      <div className="tools">
        {!readonly && hasMoveUp && button("Move up", "↑", onMoveUpItem)}
        {!readonly && hasMoveDown && button("Move down", "↓", onMoveDownItem)}
        {!readonly && button("Remove", "×", remove)}
      </div>
      {children}
    </div>
  );
}

export const templates = {
  FieldTemplate: FieldLayout,
  ObjectFieldTemplate: ObjectFields,
  ArrayFieldTemplate: Rows,
  ArrayFieldItemTemplate: Row,
};
