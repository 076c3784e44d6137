/** Every node knows its offset in the template's source. */
interface TemplateNode {
  offset: number;
}

export type NumberLiteral =
  | { type: "int"; value: bigint }
  | { type: "float"; value: number }
  | { type: "complex"; real: number; imaginary: number };

export type Operand = TemplateNode &
  (
    | { kind: "dot" }
    | { kind: "nil" }
    | { kind: "bool"; value: boolean }
    | { kind: "number"; value: NumberLiteral }
    | { kind: "string"; value: string }
    | { kind: "variable"; name: string }
    | { kind: "function"; name: string }
    | { kind: "group"; pipeline: Pipeline }
    | { kind: "fields"; receiver: Operand; names: string[] }
  );

export interface Command {
  head: Operand;
  args: Operand[];
}

export interface Pipeline extends TemplateNode {
  variables: string[];
  /** True for `=`, false for `:=`. */
  assigns: boolean;
  commands: Command[];
}

export interface ConditionalBranch {
  pipeline: Pipeline;
  body: Statement[];
}

export type Statement = TemplateNode &
  (
    | { kind: "text"; text: string }
    | { kind: "action"; pipeline: Pipeline }
    | { kind: "if" | "with"; branches: ConditionalBranch[]; otherwise: Statement[] }
    | { kind: "range"; pipeline: Pipeline; body: Statement[]; otherwise: Statement[] }
    | { kind: "template"; name: string; pipeline: Pipeline | undefined }
    | { kind: "break" | "continue" }
  );

export interface TemplateTree {
  body: Statement[];
  definitions: Map<string, Statement[]>;
  /** The names of the functions that it calls anywhere. */
  functions: Set<string>;
}
