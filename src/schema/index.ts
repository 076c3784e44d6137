export { checkStructuralSchema } from "./check/check-schema.js";
export { compileStructuralSchema } from "./compile.js";
export { toCrdSchema } from "./crd-schema.js";
export {
  type Aggregate,
  getAggregates,
  getTraits,
  type Group,
  hasAggregate,
  hasTrait,
  type Trait,
} from "./unions/hypervisor.js";
export { getMembers } from "./unions/members.js";
