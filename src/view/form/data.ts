// From a spec to the data that RJSF edits, and back.
import { CozyschemaError } from "../../errors/errors.js";
import { listAt, type Path, stringAt, valueAt } from "../../values/path.js";
import { filterKeys, getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { parseYamlDocuments, writeYaml } from "../../values/yaml/index.js";
import { CHOICE, type FormField, type ObjectField, REST, type RowsField, type TextField } from "./fields.js";
import { scalarOf, scalarText } from "./scalars.js";

/** Something that was typed and cannot go into a spec. */
export interface InputProblem {
  /** In the form's data. */
  at: Path;
  message: string;
}

/** Gives nothing for a value that the field cannot show, such as a null. `applyData` then leaves that value alone. */
export function toData(field: FormField, value: Value | undefined): Value | undefined {
  if (value === undefined || value === null) return undefined;
  switch (field.kind) {
    case "scalar":
      return scalarText(value);
    case "yaml":
      return writeYaml(value, { sortKeys: false, pretty: true });
    case "list":
    case "map":
      return entriesOf(field, value)?.map(([key, item], origin) => {
        return withoutAbsent({ origin, key, value: toData(field.item, item) });
      });
    case "object":
      return isMap(value) ? objectToData(field, value) : undefined;
  }
}

function objectToData(field: ObjectField, value: Values): Values {
  const members = field.members.map(({ key, name, field }) => [name, toData(field, getOwn(value, key))] as const);
  return withoutAbsent({
    ...Object.fromEntries(members),
    [CHOICE]: choiceIn(field, value),
    [REST]: field.rest && toData(field.rest, restIn(field, value)),
  });
}

function entriesOf(
  { kind }: RowsField,
  value: Value | undefined,
): [key: string | undefined, item: Value][] | undefined {
  if (kind === "map") return isMap(value) ? Object.entries(value) : undefined;
  return Array.isArray(value) ? value.map((item) => [undefined, item]) : undefined;
}

/** Which member of a union a value has set. */
function choiceIn({ isUnion, members }: ObjectField, value: Values): string | undefined {
  return isUnion ? members.find(({ key }) => (getOwn(value, key) ?? null) !== null)?.key : undefined;
}

/** The keys of a value that are no properties of its schema. */
function restIn({ node }: ObjectField, value: Values): Values | undefined {
  const rest = filterKeys(value, (key) => !node.properties.has(key));
  return Object.keys(rest).length > 0 ? rest : undefined;
}

function withoutAbsent(data: Record<string, Value | undefined>): Values {
  return Object.fromEntries(Object.entries(data).filter((entry): entry is [string, Value] => entry[1] !== undefined));
}

/** One field's data as it is now, and the value that the form was opened with. */
interface FieldEdit {
  data: Value | undefined;
  original: Value | undefined;
  at: Path;
}

/**
 * The value that a field's data stands for. Wherever the data is as `toData` made it, the result is the original value
 * itself, so opening and saving changes nothing. A row finds its original by `origin`, wherever it has moved.
 */
export function applyData(field: FormField, edit: FieldEdit, problems: InputProblem[]): Value | undefined {
  if (edit.data === undefined) {
    const wasShown = toData(field, edit.original) !== undefined;
    return wasShown ? undefined : edit.original;
  }
  switch (field.kind) {
    case "scalar":
    case "yaml":
      return applyText(field, edit, problems);
    case "list":
    case "map":
      return applyRows(field, edit, problems);
    case "object":
      return applyObject(field, edit, problems);
  }
}

function applyText(field: TextField, { data, original, at }: FieldEdit, problems: InputProblem[]): Value | undefined {
  if (typeof data !== "string" || data === toData(field, original)) return original;
  if (field.kind === "scalar") return scalarOf(data, field.node);
  try {
    const documents = parseYamlDocuments(data);
    if (documents.length <= 1) return documents[0];
    problems.push({ at, message: "write one YAML document, with no ---" });
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    problems.push({ at, message: `line ${error.location?.line ?? 1}: ${error.detail}` });
  }
  return original;
}

function applyRows(field: RowsField, { data, original, at }: FieldEdit, problems: InputProblem[]): Value | undefined {
  const rows = listAt(data);
  const originals = entriesOf(field, original);
  // Adding a row and removing it again is no edit, unless that is how the user says "not the default's items".
  const hasDefaultItems = (entriesOf(field, field.node.default) ?? []).length > 0;
  const isUntouched = (count: number): boolean => count === 0 && originals === undefined && !hasDefaultItems;

  const valueOf = (row: Value, index: number): Value => {
    const origin = valueAt(row, "origin");
    const item = typeof origin === "number" ? originals?.[origin]?.[1] : undefined;
    const edit = { data: valueAt(row, "value"), original: item, at: [...at, index, "value"] };
    return orEmpty(applyData(field.item, edit, problems), field.item);
  };
  if (field.kind === "list") return isUntouched(rows.length) ? original : rows.map(valueOf);

  const map: Values = {};
  for (const [index, row] of rows.entries()) {
    const key = stringAt(row, "key");
    if (key === undefined) problems.push({ at: [...at, index, "key"], message: "give this entry a name" });
    else if (Object.hasOwn(map, key)) problems.push({ at: [...at, index, "key"], message: "this name is taken" });
    else setOwn(map, key, valueOf(row, index));
  }
  return isUntouched(Object.keys(map).length) ? original : map;
}

function applyObject(
  field: ObjectField,
  { data, original, at }: FieldEdit,
  problems: InputProblem[],
): Value | undefined {
  const before = isMap(original) ? original : {};
  const after = { ...before };
  const editOf = (name: string, original: Value | undefined): FieldEdit => ({
    data: valueAt(data, name),
    original,
    at: [...at, name],
  });
  const choice = stringAt(data, CHOICE);
  const isNewChoice = choice !== choiceIn(field, before);

  for (const { key, name, isRequired, field: member } of field.members) {
    const old = getOwn(before, key);
    // The data of a member that was tried and left is still there, so that choosing it again brings it back.
    const isLeftOut = field.isUnion && key !== choice && (isNewChoice || old === undefined);
    let value = isLeftOut ? undefined : applyData(member, editOf(name, old), problems);
    const mustStay = key === choice || (isRequired && member.kind === "object" && old !== undefined);
    if (mustStay) value = orEmpty(value, member);
    if (value === undefined) delete after[key];
    else setOwn(after, key, value);
  }
  if (field.rest) {
    const old = restIn(field, before);
    const rest = applyData(field.rest, editOf(REST, old), problems) ?? {};
    const problem = replaceRest(field, after, rest);
    if (problem !== undefined) problems.push({ at: [...at, REST], message: problem });
  }
  if (isEqual(after, before)) return original;
  return Object.keys(after).length > 0 ? after : undefined;
}

/** Gives an object new keys beside its properties, or says why it cannot. */
function replaceRest(field: ObjectField, object: Values, rest: Value): string | undefined {
  if (!isMap(rest)) return 'write a map, with lines like "key: value"';
  const taken = Object.keys(rest).find((key) => field.node.properties.has(key));
  if (taken !== undefined) return `${taken} has a field of its own; set it there`;
  const oldKeys = Object.keys(restIn(field, object) ?? {});
  for (const key of oldKeys) if (!Object.hasOwn(rest, key)) delete object[key];
  for (const [key, value] of Object.entries(rest)) setOwn(object, key, value);
  return undefined;
}

/** A row, or the chosen member of a union, is there even when nothing has been typed into it. */
function orEmpty(value: Value | undefined, { node }: FormField): Value {
  if (value !== undefined) return value;
  if (node.type === "object") return {};
  return node.type === "array" ? [] : "";
}
