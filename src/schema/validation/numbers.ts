import { formatDouble } from "../../go/numbers.js";
import { narrowInteger, type Values } from "../../values/value.js";
import { numberAt } from "../keywords.js";
import type { SchemaNode } from "../types.js";
import { allChecks, type Check, fault, invalidInBody, showValue } from "./fault.js";
import { isInt64 } from "./type.js";

type Numeric = number | bigint;

export function compileNumberChecks(node: SchemaNode): Check<Numeric> | undefined {
  return allChecks([compileMultipleOf(node), compileBound(node, "minimum"), compileBound(node, "maximum")]);
}

/**
 * Kubernetes cuts the fraction off a keyword before it compares an integer with it, so 0 meets `minimum: 0.5`. Helm
 * does not, and would refuse what we had let in. See `MinimumNativeType` in
 * https://github.com/kubernetes/kube-openapi/blob/589584f1c912/pkg/validation/validate/values.go
 */
function asInteger(keyword: number, { dialect }: SchemaNode): Numeric | undefined {
  if (dialect === "helm" && !Number.isInteger(keyword)) return undefined;
  const whole = BigInt(Math.trunc(keyword));
  if (isInt64(whole)) return narrowInteger(whole);
  // This is what Go makes of a float that is out of range, on amd64.
  return dialect === "crd" ? -(2n ** 63n) : undefined;
}

function isExclusive(source: Values, keyword: "minimum" | "maximum"): boolean {
  return source[keyword === "minimum" ? "exclusiveMinimum" : "exclusiveMaximum"] === true;
}

function compileBound(node: SchemaNode, keyword: "minimum" | "maximum"): Check<Numeric> | undefined {
  const bound = numberAt(node.source, keyword);
  if (bound === undefined) return undefined;
  const integerBound = asInteger(bound, node);
  const isOpen = isExclusive(node.source, keyword);
  const relation = `${keyword === "minimum" ? "greater" : "less"} than${isOpen ? "" : " or equal to"}`;
  return (value, faults) => {
    const isExact = integerBound !== undefined && isInt64(value);
    const limit = isExact ? integerBound : bound;
    const low = keyword === "minimum" ? limit : value;
    const high = keyword === "minimum" ? value : limit;
    if (isOpen ? low < high : low <= high) return;
    faults.push(invalidInBody(value, `should be ${relation} ${isExact ? limit : formatDouble(bound)}`));
  };
}

function compileMultipleOf(node: SchemaNode): Check<Numeric> | undefined {
  const factor = numberAt(node.source, "multipleOf");
  if (factor === undefined) return undefined;
  const integerFactor = asInteger(factor, node);
  return (value, faults) => {
    const isExact = integerFactor !== undefined && isInt64(value);
    const used = isExact ? integerFactor : factor;
    const shown = isExact ? String(used) : formatDouble(factor);
    if (used <= 0) {
      const describe = (field: string): string =>
        `Invalid value: ${showValue(used)}: factor MultipleOf declared for ${field} must be positive: ${shown}`;
      faults.push(fault("FieldValueInvalid", describe));
    } else if (isExact ? BigInt(value) % BigInt(used) !== 0n : !isFloatMultiple(Number(value), factor)) {
      faults.push(invalidInBody(value, `should be a multiple of ${shown}`));
    }
  };
}

/**
 * Kubernetes allows for rounding only above a whole quotient, so 19.99 is not a multiple of 0.01. See `MultipleOf` in
 * https://github.com/kubernetes/kube-openapi/blob/589584f1c912/pkg/validation/validate/values.go
 */
function isFloatMultiple(value: number, factor: number): boolean {
  const quotient = factor < 1 ? (1 / factor) * value : value / factor;
  if (Math.abs(quotient) > Number.MAX_SAFE_INTEGER) return false;
  const whole = Math.trunc(quotient);
  return quotient === whole || (whole > 0 && (quotient - whole) / (quotient + whole) < 1e-9);
}
