import { type Path, valueAt } from "../values/path.js";
import { formatPattern, nodeAtPattern, type PathPattern, patternOf } from "../values/path-pattern.js";
import { isMap, type Values } from "../values/value.js";
import { normalizeKeepingDeleted } from "./chart/defaults.js";
import { probeTemplate, withSampleAt } from "./probe.js";
import { fieldsAt } from "./rules/field.js";
import { followTransfers } from "./rules/transfer.js";
import { normalize, type Step, unlessConversionFails } from "./step.js";
import type { Mapping } from "./types.js";

/** Where fields go along some steps. */
export function mappingOf(steps: readonly Step[]): Mapping {
  return {
    isExact: steps.every((step) => !step.hasTemplate),
    fields: (pattern) =>
      steps.reduce((all, step) => distinctPaths(all.flatMap((each) => fieldsAfterStep(step, each))), [pattern]),
    places(values) {
      let current = values;
      const follows = steps.map((step, index) => {
        const previous = steps[index - 1];
        const given = previous ? previous.run(current) : current;
        current = normalize(step.source, given);
        const follow = unlessConversionFails(() => placesOf(step, current));
        if (follow) return follow;
        // A default that the values have deleted may be all that the step refuses.
        current = normalizeKeepingDeleted(step.source, given);
        return placesOf(step, current);
      });
      return (path) => follows.reduce((all, follow) => distinctPaths(all.flatMap(follow)), [path]);
    },
  };
}

function distinctPaths<P extends PathPattern>(paths: P[]): P[] {
  return paths.length <= 1 ? paths : [...new Map(paths.map((path) => [formatPattern(path), path])).values()];
}

function fieldsAfterStep(step: Step, pattern: PathPattern): PathPattern[] {
  const { root } = step.result.compiled;
  if (step.hasTemplate) {
    const { values, path } = withSampleAt(step.source, normalize(step.source, {}), pattern);
    const places = unlessConversionFails(() => placesOf(step, values)(path));
    if (places !== undefined) return places.map((place) => patternOf(root, place));
  }
  const moved = followTransfers(step.transfers, pattern).filter((each) => fieldsAt(root, each).length > 0);
  if (moved.length > 0) return moved;
  // An object that is gone may have had its fields moved out.
  const keys = [...(nodeAtPattern(step.source.compiled.root, pattern)?.properties.keys() ?? [])];
  return keys.flatMap((key) => fieldsAfterStep(step, [...pattern, key]));
}

/** A place at which the values have nothing goes where a value at that place would. */
function placesOf(step: Step, values: Values): (path: Path) => Path[] {
  if (step.hasTemplate) return probeTemplate(step, values);
  const result = step.runBare(values);
  const follow = step.followRules(values);
  const placesOfOne = (path: Path): Path[] => {
    const value = valueAt(values, ...path);
    const isThere = (place: Path): boolean =>
      (value ?? null) === null
        ? fieldsAt(step.result.compiled.root, place).length > 0
        : valueAt(result, ...place) !== undefined;
    const places = follow(path).filter(isThere);
    return places.length > 0 || !isMap(value)
      ? places
      : Object.keys(value).flatMap((key) => placesOfOne([...path, key]));
  };
  return placesOfOne;
}
