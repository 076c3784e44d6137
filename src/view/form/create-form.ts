import { compileStructuralSchema } from "../../schema/index.js";
import { pathOfError } from "../../schema/paths.js";
import type { CompiledSchema, SchemaOptions } from "../../schema/types.js";
import { RULES_NOT_CHECKED } from "../../schema/validation/validator.js";
import { CozyschemaError, type FieldError } from "../../errors/errors.js";
import { valuesFromCaller } from "../../values/from-caller.js";
import { mapAt, type Path, valueAt } from "../../values/path.js";
import { didYouMean } from "../../errors/did-you-mean.js";
import { clone, isMap, type Values } from "../../values/value.js";
import { compileView } from "../compile.js";
import { readViewSpec } from "../read-spec.js";
import type { Variant, View } from "../types.js";
import { isPassword, withoutQuotedValue } from "../widgets.js";
import { applyData, type InputProblem, toData } from "./data.js";
import { formSchemaOf, objectFieldOf } from "./fields.js";
import { allSlots, ID_PREFIX, ID_SEPARATOR, idOf, type FormSlot, slotAt, slotsOf } from "./slots.js";
import { describeForm, type HiddenValue, type UiSchema } from "./ui-schema.js";
import { createValidator, type ErrorSchema, errorSchemaOf, type FormError, type RjsfValidator } from "./validator.js";

export interface FormOptions {
  /** The schema of one version. */
  schema: Values;
  /** The `spec` of that version's ApplicationView. Without one, the fields come in the schema's order. */
  view?: Values | undefined;
  variant?: string | undefined;
  /** The spec as the server has it, if the application exists. The rules for updates then apply, such as immutability. */
  stored?: Values | undefined;
  /** What the form starts from. The default is `stored`, or an empty spec. */
  spec?: Values | undefined;
  /** The widgets that you have registered with RJSF. A view's `widget` becomes `ui:widget` if it is one of them. */
  widgets?: readonly string[];
  /** The default suits a chart's values. */
  schemaOptions?: SchemaOptions;
}

/** What RJSF edits. Its layout is private: read it only through the form. */
export type FormData = Record<string, unknown>;

/** Properties for RJSF's `Form`. */
export interface FormProps {
  schema: Record<string, unknown>;
  uiSchema: UiSchema;
  formData: FormData;
  validator: RjsfValidator;
  idPrefix: string;
  idSeparator: string;
  experimental_defaultFormStateBehavior: { emptyObjectFields: "skipDefaults" };
}

export interface FormResult {
  props: FormProps;
  /** The spec to save: the one that the form started from, with only what was edited changed. */
  spec: Values;
  /** The server's own errors. Do not save while there are any: text that means nothing is left out of `spec`. */
  errors: FormError[];
  /** The same errors, for RJSF's `extraErrors`. */
  errorSchema: ErrorSchema;
  hiddenValues: HiddenValue[];
}

export interface EvaluateOptions {
  /** The ids of the hidden values that the user asked to see. */
  revealed?: Iterable<string>;
  /** The causes of a refusal by the server, to be shown at their fields. */
  serverErrors?: readonly Pick<FieldError, "field" | "message">[];
}

export interface Form {
  readonly initialData: FormData;
  /** Call it after each change. */
  evaluate(data: FormData, options?: EvaluateOptions): FormResult;
  /** The data without one of the hidden values. */
  clear(data: FormData, id: string): FormData;
}

/** What a form's data comes to: the spec that it stands for, and what is wrong with it. */
interface FormReading {
  root: FormSlot;
  spec: Values;
  /** The spec with its defaults. */
  effective: Values;
  problems: InputProblem[];
}

/** Prepares a form over one spec. Throws for a schema or a view that cannot be read, and for an unknown variant. */
export function createForm(options: FormOptions): Form {
  const schema = compileStructuralSchema(
    valuesFromCaller(options.schema, "schema"),
    options.schemaOptions ?? { dialect: "helm" },
  );
  const view = viewOf(options, schema);
  const variant = variantOf(view, options.variant);
  const stored = options.stored && clone(valuesFromCaller(options.stored, "stored"));
  const original = clone(valuesFromCaller(options.spec ?? stored ?? {}, "spec"));
  const field = objectFieldOf(schema.root, view);
  const formSchema = formSchemaOf(field);

  function read(formData: unknown, serverErrors: EvaluateOptions["serverErrors"] = []): FormReading {
    const data = valuesFromCaller(formData ?? {}, "formData");
    const root = slotsOf({ field, data, at: [], path: [] });
    const problems: InputProblem[] = [];
    const spec = mapAt(applyData(field, { data, original, at: [] }, problems)) ?? {};
    const { value, errors } = schema.admit(spec, stored);
    const shownErrors = errors.length > 0 ? errors : serverErrors;
    for (const error of shownErrors) {
      if (error.message === RULES_NOT_CHECKED) continue;
      const path = pathOfError(schema.root, error.field, value);
      const slot = slotAt(root, path);
      const isAtField = slot.path.length === path.length;
      const message = isPassword(view, slot.field.node) ? withoutQuotedValue(error.message) : error.message;
      problems.push({ at: slot.at, message: isAtField ? message : `${error.field}: ${message}` });
    }
    return { root, spec, effective: mapAt(value) ?? {}, problems };
  }
  const validator = createValidator((formData) => read(formData).problems);

  return {
    initialData: mapAt(toData(field, original)) ?? {},
    evaluate(formData, { revealed = [], serverErrors } = {}) {
      const { root, spec, effective, problems } = read(formData, serverErrors);
      const faulty = new Set(problems.flatMap(({ at }) => idsOnTheWayTo(at)));
      const state = { view, variant, spec, effective, faulty, revealed: new Set(revealed) };
      const { uiSchema, hiddenValues } = describeForm(root, { ...state, widgets: options.widgets ?? [] });
      const props: FormProps = {
        schema: formSchema,
        uiSchema,
        formData,
        validator,
        idPrefix: ID_PREFIX,
        idSeparator: ID_SEPARATOR,
        experimental_defaultFormStateBehavior: { emptyObjectFields: "skipDefaults" },
      };
      const errors = problems.map(({ at, message }) => ({ id: idOf(at), message }));
      return { props, spec: clone(spec), errors, errorSchema: errorSchemaOf(problems), hiddenValues };
    },
    clear(formData, id) {
      const data = clone(valuesFromCaller(formData, "formData"));
      const root = slotsOf({ field, data, at: [], path: [] });
      const slot = [...allSlots(root)].find(({ at }) => idOf(at) === id);
      if (slot === undefined) return data;
      const holder = valueAt(data, ...slot.at.slice(0, -1));
      if (isMap(holder)) delete holder[String(slot.at.at(-1))];
      return data;
    },
  };
}

/** The ids of a field and of all that holds it: `spec/users`, `spec/users/0`, `spec/users/0/value`. */
function idsOnTheWayTo(at: Path): string[] {
  return at.map((_, index) => idOf(at.slice(0, index + 1)));
}

function viewOf(options: FormOptions, { root }: CompiledSchema): View {
  const { spec, problems } = readViewSpec(valuesFromCaller(options.view ?? { version: "any" }, "view"));
  // Going on without the view would show its passwords in clear.
  if (spec === undefined) throw new CozyschemaError("invalid-package", `the view: ${problems.at(-1)?.message}`);
  return compileView(spec, root).view;
}

function variantOf({ variants }: View, name: string | undefined): Variant | undefined {
  if (name === undefined) return undefined;
  if (variants.has(name)) return variants.get(name);
  throw new CozyschemaError("usage", `the view has no variant ${name}${didYouMean(name, variants.keys())}`);
}
