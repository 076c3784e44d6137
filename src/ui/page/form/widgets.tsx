// The inputs of our forms. Every value is text, and an input that is emptied unsets its field.
import type { WidgetProps } from "@rjsf/utils";
import { type ChangeEvent, type InputHTMLAttributes, type ReactNode, useState } from "react";
import { optionsOf } from "./options.js";

const QUANTITY_SUFFIXES = ["Mi", "Gi", "Ti", "m"];

type Control = HTMLInputElement | HTMLTextAreaElement;

function textOf({ value }: WidgetProps): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function attributesOf(props: WidgetProps): InputHTMLAttributes<Control> {
  const { id, placeholder, readonly, rawErrors = [], onChange } = props;
  return {
    id,
    value: textOf(props) ?? "",
    placeholder,
    readOnly: readonly,
    spellCheck: false,
    "aria-invalid": rawErrors.length > 0,
    "aria-describedby": rawErrors.length > 0 ? `${id}/error` : undefined,
    onChange: ({ target }: ChangeEvent<Control>) => onChange(target.value === "" ? undefined : target.value),
  };
}

/** An `input` drops the line breaks of its value at the first keystroke. This stays true while the last one is deleted. */
function useHasLines(props: WidgetProps): boolean {
  const [hadLines, setHadLines] = useState(false);
  const hasLines = /[\r\n]/.test(textOf(props) ?? "");
  if (hasLines && !hadLines) setHadLines(true);
  return hasLines || hadLines;
}

function TextInput(props: WidgetProps & { suggestions?: string[] }): ReactNode {
  if (useHasLines(props)) return <TextArea {...props} />;
  const options = optionsOf(props.uiSchema);
  const suggestions = props.suggestions ?? options.suggestions;
  const listId = suggestions && `${props.id}/suggestions`;
  const text = textOf(props);
  // Emptying the input brings the default back, so "" needs a button where the default is something else.
  const canBeEmptied = options.hasDefaultText && !props.readonly && !text;
  return (
    <div className="input">
      <input type="text" list={listId} {...attributesOf(props)} />
      {canBeEmptied && (
        <button
          type="button"
          className={text === "" ? "" : "on-demand"}
          onClick={() => props.onChange(text === "" ? undefined : "")}
        >
          {text === "" ? "Use default" : "Set empty"}
        </button>
      )}
      {suggestions && (
        <datalist id={listId}>
          {suggestions.map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
    </div>
  );
}

/** Offers the units for the number that has been typed. */
function QuantityInput(props: WidgetProps): ReactNode {
  const number = /^\d+(\.\d+)?/.exec(textOf(props) ?? "")?.[0];
  return (
    <TextInput {...props} suggestions={number === undefined ? [] : QUANTITY_SUFFIXES.map((unit) => number + unit)} />
  );
}

function PasswordInput(props: WidgetProps): ReactNode {
  const [isShown, setShown] = useState(false);
  const hasLines = useHasLines(props);
  // A textarea cannot be masked, so several lines are edited only while they are revealed.
  const attributes = { ...attributesOf(props), ...(hasLines && { readOnly: true, title: "Reveal it to edit it" }) };
  return (
    <div className="input">
      {hasLines && isShown ? (
        <TextArea {...props} />
      ) : (
        <input type={isShown ? "text" : "password"} autoComplete="new-password" {...attributes} />
      )}
      <button type="button" aria-pressed={isShown} onClick={() => setShown(!isShown)}>
        Reveal
      </button>
    </div>
  );
}

function TextArea(props: WidgetProps): ReactNode {
  const lines = (textOf(props) ?? "").split("\n").length;
  return <textarea rows={Math.min(Math.max(lines, 3), 16)} {...attributesOf(props)} />;
}

function Select(props: WidgetProps): ReactNode {
  const { id, options, placeholder, readonly, rawErrors = [], onChange } = props;
  const text = textOf(props);
  const listed = (options.enumOptions ?? []).map(({ value, label }) => ({ value: String(value), label }));
  // A stored value may be one that the schema no longer lists.
  const isListed = text === undefined || listed.some(({ value }) => value === text);
  const choices = isListed ? listed : [...listed, { value: text, label: text }];
  return (
    <select
      id={id}
      className={text === undefined ? "unset" : ""}
      value={choices.findIndex(({ value }) => value === text)}
      disabled={readonly}
      aria-invalid={rawErrors.length > 0}
      onChange={({ target }) => onChange(choices[Number(target.value)]?.value)}
    >
      <option value={-1}>{text === "" || !placeholder ? "Not set" : placeholder}</option>
      {choices.map(({ value, label }, index) => (
        <option key={value} value={index}>
          {value === "" ? "(empty)" : label}
        </option>
      ))}
    </select>
  );
}

export const widgets = {
  TextWidget: TextInput,
  PasswordWidget: PasswordInput,
  TextareaWidget: TextArea,
  SelectWidget: Select,
  quantity: QuantityInput,
};
