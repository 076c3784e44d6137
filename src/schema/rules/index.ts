export { checkRules } from "./check.js";
export { compileRules, type RuleValidator } from "./validator.js";
