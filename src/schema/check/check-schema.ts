import type { Value } from "../../values/value.js";
import type { Finding, SchemaOptions } from "../types.js";
import { checkSyntax } from "./syntax.js";

/** The reasons for kube-apiserver to refuse a schema. There are none if it would accept it. */
export function checkSchema(schema: Value, options: SchemaOptions = {}): Finding[] {
  void options;
  return checkSyntax(schema);
}
