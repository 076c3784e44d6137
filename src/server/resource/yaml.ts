import type { Value } from "../../values/value.js";
import { writeYaml } from "../../values/yaml/index.js";
import type { WorkScope } from "../types.js";

/** A job, because YAML is many times slower to write than JSON. */
export function renderYaml(_: WorkScope, value: Value): string {
  return writeYaml(value);
}
