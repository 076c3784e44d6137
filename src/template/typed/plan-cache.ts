import { LRUCache } from "lru-cache";
import { CozyschemaError } from "../../errors/errors.js";
import { mayBeCut, planByBlocks } from "./blocks.js";
import { planSkeleton, type OutputPlan } from "./plan.js";
import { buildSkeleton } from "./skeleton.js";

const MAX_CACHED_OUTLINE = 8 * 1024;
const MAX_CACHED_TOTAL = 256 * 1024;
/** How many times a block is cut again. Each key and each row of siblings takes one. */
const MAX_CUTS = 6;

/** The plans of the outlines and blocks that a template has produced lately. */
export class PlanCache {
  private readonly plans = new LRUCache<string, OutputPlan>({
    maxSize: MAX_CACHED_TOTAL,
    sizeCalculation: (_, outline) => outline.length + 1,
  });

  planOf(outline: string): OutputPlan | CozyschemaError {
    return this.plans.get(outline) ?? this.create(outline, mayBeCut(outline) ? MAX_CUTS : 0);
  }

  private create(outline: string, cuts: number): OutputPlan | CozyschemaError {
    const planOf = (block: string): OutputPlan | undefined => {
      const plan = this.plans.get(block) ?? this.create(block, cuts - 1);
      return plan instanceof CozyschemaError ? undefined : plan;
    };
    const plan = (cuts > 0 ? planByBlocks(outline, planOf) : undefined) ?? planSkeleton(buildSkeleton(outline, false));
    if (plan instanceof CozyschemaError || outline.length > MAX_CACHED_OUTLINE) return plan;
    // A slice would keep the whole outline that it was cut from alive.
    this.plans.set(` ${outline}`.slice(1), plan);
    return plan;
  }
}
