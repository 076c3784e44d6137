// `cozyschema/view`: forms for RJSF. It runs in Node and in browsers.

export {
  createForm,
  type EvaluateOptions,
  type Form,
  type FormData,
  type FormOptions,
  type FormResult,
} from "./view/form/create-form.js";
export type { FormGroup, HiddenValue } from "./view/form/ui-schema.js";
export type { FormError } from "./view/form/validator.js";
