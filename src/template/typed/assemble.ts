import { CozyschemaError } from "../../values/errors.js";
import type { Shape } from "../../values/shape.js";
import { parseYamlNodes, type YamlNode } from "../../values/yaml/index.js";
import { errorAt } from "../../values/yaml/source.js";
import { Failure } from "../failure.js";
import type { Text } from "../go/value.js";
import type { Budget } from "../limits.js";
import type { Rendered } from "../types.js";
import { Builder } from "./builder.js";
import { flatten, OwnText, Slot, type Fragment } from "./fragment.js";
import { outline } from "./outline.js";
import { Planner, type Plan } from "./plan.js";
import { buildSkeleton, type Skeleton } from "./skeleton.js";

const MAX_CACHED_OUTLINE = 8 * 1024;
const MAX_CACHED_TOTAL = 128 * 1024;

/** The output is not YAML. `fromYaml` makes a value of this, where any other failure stops the template. */
export class MalformedOutput extends Failure {}

/** Turns a template's output into a value. Data never meets the YAML parser, and neither does an outline seen before. */
export class Assembler {
  private readonly plans = new Map<string, Plan>();
  private cached = 0;

  assemble(output: readonly Text[], shape: Shape | undefined, budget: Budget): Rendered | undefined {
    try {
      return this.attempt(flatten(output, budget), false, shape, budget);
    } catch (error) {
      if (!(error instanceof MalformedOutput)) throw error;
      // Where Helm would fail, `a: {{ printf "%s: %s" .b .c }}` can only have meant one string.
      try {
        return this.attempt(flatten(output, budget, isOneString), true, shape, budget);
      } catch (second) {
        throw second instanceof MalformedOutput ? error : second;
      }
    }
  }

  private attempt(leaves: Text[], isLenient: boolean, shape: Shape | undefined, budget: Budget): Rendered | undefined {
    const { text, slots } = outline(leaves, budget);
    const key = isLenient ? `\0\0${text}` : text;
    // The price is the same with or without the cache, so that a template fails either always or never.
    budget.spend((text.length >> 1) + 8 * slots.length);
    const plan = this.plans.get(key) ?? this.remember(key, makePlan(buildSkeleton(text, isLenient), leaves, budget));
    return new Builder(slots, budget).build(plan, shape, 0);
  }

  private remember(key: string, plan: Plan): Plan {
    if (key.length > MAX_CACHED_OUTLINE) return plan;
    if ((this.cached += key.length) > MAX_CACHED_TOTAL) {
      this.plans.clear();
      this.cached = key.length;
    }
    this.plans.set(key, plan);
    return plan;
  }
}

const isOneString = ({ isComputed, parts }: Fragment): boolean =>
  isComputed && !parts.some((part) => part instanceof Slot && part.form !== "datum");

const isEmptyDocument = (node: YamlNode): boolean =>
  node.kind === "scalar" && node.style === "plain" && node.text === "";

function makePlan(skeleton: Skeleton, leaves: Text[], budget: Budget): Plan {
  try {
    const [root, extra] = parseYamlNodes(skeleton.text).filter((node) => !isEmptyDocument(node));
    if (extra !== undefined) throw errorAt(skeleton, extra.offset, "it has more than one document");
    return new Planner(skeleton, budget).root(root);
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    const { line = 1, column = 1 } = error.location ?? {};
    const lineStart = skeleton.text.split("\n", line - 1).reduce((length, text) => length + text.length + 1, 0);
    const offset = sourceOffset(lineStart + column - 1, skeleton, leaves);
    const detail = `the output is not valid YAML: ${error.detail.replace(new RegExp(`${skeleton.fence}\\w*`, "g"), "")}`;
    if (error.code === "limit-exceeded") throw new Failure(detail, error.code, offset);
    throw new MalformedOutput(detail, "template-failed", offset);
  }
}

/** The place in the template that wrote a place in the skeleton. */
function sourceOffset(target: number, skeleton: Skeleton, leaves: Text[]): number {
  let position = 0;
  let slots = 0;
  let offset = 0;
  for (const leaf of leaves) {
    if (leaf instanceof OwnText && leaf.text !== "") {
      offset = leaf.offset + Math.min(target - position, leaf.isVerbatim ? leaf.text.length - 1 : 0);
      position += leaf.text.length;
    } else {
      if (leaf instanceof Slot) offset = leaf.offset;
      position = skeleton.spans[slots++]?.end ?? position;
    }
    if (position > target) break;
  }
  return offset;
}
