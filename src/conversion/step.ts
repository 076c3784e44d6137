import { compileTemplate } from "../template/index.js";
import type { RenderedMap } from "../template/types.js";
import { CozyschemaError } from "../values/errors.js";
import type { Values } from "../values/value.js";
import { planCarryOver } from "./carry-over.js";
import { isReservedKey } from "./fields.js";
import type { Version } from "./types.js";

/** Converts normalized values to a neighbouring version: the template, carry-over, then that version's defaults. */
export type Step = (values: Values) => Values;

/** Prunes and defaults the values of a version. */
export function normalize(version: Version, values: Values): Values {
  return version.compiled.normalize(values) as Values; // Normalizing a map gives a map.
}

/** Compiles one direction of the conversion that `version` declares to its target. */
export function compileStep(version: Version, target: Version, direction: "to" | "from"): Step {
  const [source, result] = direction === "to" ? [version, target] : [target, version];
  const carryOver = planCarryOver(source.compiled.root, result.compiled.root);
  const text = version.conversion[direction];
  if (text === undefined) return (values) => normalize(result, carryOver(values, {}));

  const place = ["conversion", direction];
  const template = compileTemplate(text, { locate: (line, column) => version.locate(place, { line, column }) });
  const render = (values: Values): RenderedMap => {
    try {
      const output = template.renderValues(values, result.compiled.root);
      assertNoReservedKey(output);
      return output;
    } catch (error) {
      if (!(error instanceof CozyschemaError)) throw error;
      const detail = `converting ${source.name} to ${result.name} ("${direction}" of ${version.name}): ${error.detail}`;
      throw new CozyschemaError(error.code, detail, {
        location: error.location ?? version.locate(place),
        cause: error,
      });
    }
  };
  return (values) => normalize(result, carryOver(values, render(values)));
}

function assertNoReservedKey(output: RenderedMap): void {
  const key = Object.keys(output).find(isReservedKey);
  if (key === undefined) return;
  const detail = `the output has the key ${JSON.stringify(key)}, but top-level keys that start with "_" are reserved`;
  throw new CozyschemaError("template-failed", detail);
}

/** For conversions that are only tried, where a template may rightly refuse the values. */
export function unlessTemplateFails<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof CozyschemaError && error.code === "template-failed") return undefined;
    throw error;
  }
}
