import type { FieldError } from "../errors/errors.js";
import type { Path } from "../values/path.js";
import type { Shape } from "../values/shape.js";
import type { Value, Values } from "../values/value.js";

export type Dialect = "crd" | "helm";

/** One node of a compiled schema: what a walk over values needs to know about its structure. */
export interface SchemaNode extends Shape {
  readonly properties: ReadonlyMap<string, SchemaNode>;
  readonly additional: SchemaNode | undefined;
  readonly items: SchemaNode | undefined;
  /**
   * `type` is only what the value usually is, and any other is valid too. A chart may have a map as the default of
   * `nodeSelector`, and its users `[]` or `false`.
   */
  readonly takesAnyType: boolean;
  /** Keys that no property names are data here, and are not pruned. */
  readonly keepsUnknown: boolean;
  readonly default: Value | undefined;
  readonly listType: "atomic" | "set" | "map";
  readonly listMapKeys: readonly string[];
  readonly mapType: "granular" | "atomic";
  /** A Kubernetes object: `apiVersion`, `kind` and `metadata` belong to it whether or not it names them. */
  readonly isEmbeddedResource: boolean;
  readonly dialect: Dialect;
  /** The node as its author wrote it. */
  readonly source: Values;
}

export interface SchemaOptions {
  /**
   * `crd`, the default, is kube-apiserver's reading. In `helm`, an object with neither `properties` nor
   * `additionalProperties` is free-form, and a default may rely on its children's defaults to satisfy `required`.
   */
  dialect?: Dialect;
  /** What field paths in errors start with. The default is `spec`; "" suits the schema of a whole object. */
  rootField?: string;
}

/** No method changes its arguments. */
export interface CompiledSchema {
  readonly root: SchemaNode;
  /** Prunes, defaults and validates. With `old` it is an update: ratcheting and transition rules apply. */
  admit(value: Value, old?: Value): { value: Value; errors: FieldError[] };
  /** Prunes and defaults, into a copy that shares nothing with the value or the schema. It never fails. */
  normalize(value: Value): Value;
  /** As `normalize`, with no defaults. */
  prune(value: Value): Value;
  /** True only if `normalize` would give an equal value. */
  isNormalized(value: Value): boolean;
  /** The keys that pruning would remove. */
  unknownFields(value: Value): Path[];
  /** Validates values that are already normalized. */
  validate(value: Value, old?: Value): FieldError[];
}

/** A reason for kube-apiserver to refuse a schema. */
export interface Finding extends FieldError {
  /** The way to the keyword at fault, from the root of the schema. */
  path: Path;
}
