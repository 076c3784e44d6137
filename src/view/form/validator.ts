// Our validation in the shape that RJSF asks for. RJSF's own validator compiles with `new Function`, which a strict
// content security policy forbids, and knows nothing of Kubernetes's rules.
// https://rjsf-team.github.io/react-jsonschema-form/docs/usage/validation
import type { InputProblem } from "./data.js";

export interface FormError {
  /** The id of the field's element. */
  id: string;
  message: string;
}

/** Messages in `__errors`, in a tree that follows the form's data. */
export type ErrorSchema = Record<string, object>;

interface RjsfError {
  property: string;
  message: string;
  stack: string;
}

export interface RjsfValidator {
  validateFormData(formData: unknown): { errors: RjsfError[]; errorSchema: ErrorSchema };
  isValid(): boolean;
  rawValidation(): Record<string, never>;
}

export function createValidator(problemsOf: (formData: unknown) => InputProblem[]): RjsfValidator {
  return {
    validateFormData(formData) {
      const problems = problemsOf(formData);
      const errors = problems.map(({ at, message }) => ({ property: `.${at.join(".")}`, message, stack: message }));
      return { errors, errorSchema: errorSchemaOf(problems) };
    },
    // RJSF asks these only to pick a branch of oneOf or if, and the schema that we give it has neither.
    isValid: () => true,
    rawValidation: () => ({}),
  };
}

export function errorSchemaOf(problems: readonly InputProblem[]): ErrorSchema {
  const root: ErrorSchema = {};
  for (const { at, message } of problems) {
    // A name in the form's data is never `__errors`, nor a member of Object.prototype.
    let node = root;
    for (const step of at) {
      node[step] ??= {};
      node = node[step] as ErrorSchema;
    }
    const earlier: unknown[] = Array.isArray(node.__errors) ? node.__errors : [];
    node.__errors = [...earlier, message];
  }
  return root;
}
